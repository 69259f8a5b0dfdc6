package dev.turnout.spring.jdbc;

import dev.turnout.spring.support.Instrumentation;
import dev.turnout.worker.CurrentJob;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Holds the application's after-commit callbacks back until the job has committed. Until then its
 * rows are not visible and may be undone, so a {@code @TransactionalEventListener} must not act.
 */
public final class AfterCommitDeferral implements TransactionExecutionListener {
  /** Spring's other callbacks release the thread's connections and sessions, which cannot wait. */
  private static final Pattern DEFERRED =
      Pattern.compile(
          "(?!org\\.springframework\\.).*|org\\.springframework\\.(transaction\\.event|cache|modulith)\\..*");

  private AfterCommitDeferral() {}

  public static void install(Instrumentation instrumentation) {
    instrumentation.beans(
        ConfigurableTransactionManager.class,
        (manager, name) -> {
          manager.addListener(new AfterCommitDeferral());
          return manager;
        });
  }

  @Override
  public void beforeCommit(TransactionExecution transaction) {
    CurrentJob job = CurrentJob.get().orElse(null);
    if (job == null
        || job.isCommitted()
        || transaction.isNested()
        || !TransactionSynchronizationManager.isSynchronizationActive()) {
      return;
    }
    List<TransactionSynchronization> callbacks =
        TransactionSynchronizationManager.getSynchronizations();
    TransactionSynchronizationManager.clearSynchronization();
    TransactionSynchronizationManager.initSynchronization();
    for (TransactionSynchronization callback : callbacks) {
      TransactionSynchronizationManager.registerSynchronization(
          DEFERRED.matcher(callback.getClass().getName()).matches()
              ? new Deferred(job, callback)
              : callback);
    }
  }

  private record Deferred(CurrentJob job, TransactionSynchronization callback)
      implements TransactionSynchronization {
    @Override
    public int getOrder() {
      return callback.getOrder();
    }

    @Override
    public void afterCompletion(int status) {
      if (status != STATUS_COMMITTED) {
        callback.afterCompletion(status);
        return;
      }
      job.afterCommit(callback::afterCommit);
      job.afterCommit(() -> callback.afterCompletion(STATUS_COMMITTED));
      job.afterFailure(() -> callback.afterCompletion(STATUS_ROLLED_BACK));
    }
  }
}
