package dev.turnout.spring.jdbc;

import dev.turnout.spring.jdbc.HeldMessages.BrokerTransaction;
import dev.turnout.worker.CurrentJob;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.transaction.support.ResourceHolder;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;

/** Stands in for one transaction's callbacks, and runs them when its commit is final. */
final class HeldCallbacks implements TransactionSynchronization {
  private final CurrentJob job;
  private final Commits commits;
  private final Set<Object> boundBefore =
      Set.copyOf(TransactionSynchronizationManager.getResourceMap().keySet());
  private final List<TransactionSynchronization> callbacks = new ArrayList<>();
  private final List<BrokerTransaction> sends = new ArrayList<>();
  private int commitsBefore;
  private boolean committing;
  private boolean waits;

  /**
   * @param waits whether the transaction is already known to be on the job's connection
   */
  HeldCallbacks(CurrentJob job, boolean waits) {
    this.job = job;
    this.waits = waits;
    commits = job.state(Commits.class, Commits::new);
  }

  void beginCommit() {
    committing = true;
    commitsBefore = commits.all();
  }

  boolean isCommitting() {
    return committing;
  }

  void take(List<TransactionSynchronization> taken, List<BrokerTransaction> brokers) {
    sends.addAll(brokers);
    callbacks.addAll(taken);
  }

  @Override
  public void afterCommit() {
    committing = false;
    // A manager may reach the job's connection through a wrapper, which only its commit shows.
    waits |= commits.all() != commitsBefore;
    if (waits) {
      while (!sends.isEmpty()) {
        HeldMessages.hold(job, sends.get(0));
        sends.remove(0);
      }
    } else {
      while (!sends.isEmpty()) {
        sends.remove(0).end(true);
      }
      TransactionSynchronizationUtils.invokeAfterCommit(callbacks);
    }
  }

  @Override
  public void afterCompletion(int status) {
    sends.forEach(send -> send.end(status == STATUS_COMMITTED && !waits));
    if (status != STATUS_COMMITTED || !waits || callbacks.isEmpty()) {
      complete(status, Map.of());
      return;
    }
    Map<Object, Object> resources = unbindOwn();
    job.afterCommit(() -> resources.forEach(TransactionSynchronizationManager::bindResource));
    callbacks.forEach(callback -> job.afterCommit(callback::afterCommit));
    job.afterCommit(() -> complete(STATUS_COMMITTED, resources));
    job.afterFailure(() -> resources.forEach(TransactionSynchronizationManager::bindResource));
    job.afterFailure(() -> complete(STATUS_ROLLED_BACK, resources));
  }

  /**
   * Takes what the application bound to this transaction off the thread, where the next one would
   * share it. Spring's own holders are released by callbacks that do not wait.
   */
  private Map<Object, Object> unbindOwn() {
    Map<Object, Object> own = new HashMap<>(TransactionSynchronizationManager.getResourceMap());
    own.keySet().removeAll(boundBefore);
    own.values().removeIf(ResourceHolder.class::isInstance);
    own.keySet().forEach(TransactionSynchronizationManager::unbindResource);
    return own;
  }

  private void complete(int status, Map<Object, Object> resources) {
    TransactionSynchronizationUtils.invokeAfterCompletion(callbacks, status);
    resources.keySet().forEach(TransactionSynchronizationManager::unbindResourceIfPossible);
  }
}
