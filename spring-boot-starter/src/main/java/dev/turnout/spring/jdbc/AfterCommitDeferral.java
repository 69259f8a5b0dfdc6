package dev.turnout.spring.jdbc;

import dev.turnout.spring.jdbc.HeldMessages.BrokerTransaction;
import dev.turnout.spring.support.Instrumentation;
import dev.turnout.worker.CurrentJob;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Holds the application's after-commit callbacks back until the job has committed. Until then its
 * rows are not visible and may be undone, so a {@code @TransactionalEventListener} must not act. A
 * transaction on another connection really commits, so its callbacks do not wait.
 */
public final class AfterCommitDeferral implements TransactionExecutionListener {
  /** Spring's other callbacks release the thread's connections and sessions, which cannot wait. */
  private static final Pattern DEFERRED =
      Pattern.compile(
          "(?!org\\.springframework\\.).*|org\\.springframework\\.(transaction\\.event|cache|modulith)\\..*");

  private final JobDataSources dataSources;
  private final @Nullable Object managed;

  private AfterCommitDeferral(JobDataSources dataSources, @Nullable Object managed) {
    this.dataSources = dataSources;
    this.managed = managed;
  }

  public static void install(Instrumentation instrumentation, JobDataSources dataSources) {
    instrumentation.beans(
        ConfigurableTransactionManager.class,
        (manager, name) -> {
          BeanWrapper properties = new BeanWrapperImpl(manager);
          Object source =
              properties.isReadableProperty("dataSource")
                  ? properties.getPropertyValue("dataSource")
                  : null;
          manager.addListener(new AfterCommitDeferral(dataSources, source));
          return manager;
        });
  }

  @Override
  public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
    if (failure == null && hasOwnCallbacks(transaction)) {
      CurrentJob.get()
          .filter(job -> !job.isCommitted())
          .ifPresent(
              job ->
                  TransactionSynchronizationManager.registerSynchronization(
                      new HeldCallbacks(job, dataSources.isJoined(managed))));
    }
  }

  @Override
  public void beforeCommit(TransactionExecution transaction) {
    CurrentJob job = CurrentJob.get().filter(current -> !current.isCommitted()).orElse(null);
    if (job == null) {
      return;
    }
    if (dataSources.hasJoined() && transaction instanceof DefaultTransactionStatus status) {
      holdIfOnBroker(job, status.getTransaction());
    }
    if (hasOwnCallbacks(transaction)) {
      job.state(Commits.class, Commits::new).onCommit = AfterCommitDeferral::handOverTheRest;
      current()
          .ifPresent(
              held -> {
                held.beginCommit();
                handOver(held, false);
              });
    }
  }

  /** JPA flushes within the commit, and an entity's listener may then send or add a callback. */
  private static void handOverTheRest() {
    current().filter(HeldCallbacks::isCommitting).ifPresent(held -> handOver(held, true));
  }

  private static Optional<HeldCallbacks> current() {
    return TransactionSynchronizationManager.isSynchronizationActive()
        ? TransactionSynchronizationManager.getSynchronizations().stream()
            .filter(HeldCallbacks.class::isInstance)
            .map(HeldCallbacks.class::cast)
            .findFirst()
        : Optional.empty();
  }

  /** For a broker's own transaction manager. */
  private static void holdIfOnBroker(CurrentJob job, Object transaction) {
    BrokerTransaction.in(transaction)
        .ifPresent(
            broker -> {
              HeldMessages.hold(job, broker);
              broker.takeFrom(transaction);
            });
  }

  private static void handOver(HeldCallbacks held, boolean late) {
    List<TransactionSynchronization> callbacks =
        TransactionSynchronizationManager.getSynchronizations();
    List<TransactionSynchronization> deferred = new ArrayList<>();
    List<BrokerTransaction> sends = new ArrayList<>();
    TransactionSynchronizationManager.clearSynchronization();
    TransactionSynchronizationManager.initSynchronization();
    for (TransactionSynchronization callback : callbacks) {
      if (!callback.equals(held) && DEFERRED.matcher(callback.getClass().getName()).matches()) {
        deferred.add(callback);
      } else {
        BrokerTransaction.in(callback)
            .ifPresentOrElse(
                send -> {
                  if (late) {
                    // It has missed this call, which takes its holder off the thread.
                    callback.beforeCompletion();
                  }
                  sends.add(send);
                },
                () -> TransactionSynchronizationManager.registerSynchronization(callback));
      }
    }
    held.take(deferred, sends);
  }

  private static boolean hasOwnCallbacks(TransactionExecution transaction) {
    return !transaction.isNested() && TransactionSynchronizationManager.isSynchronizationActive();
  }
}
