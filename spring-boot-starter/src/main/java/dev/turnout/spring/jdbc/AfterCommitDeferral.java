package dev.turnout.spring.jdbc;

import dev.turnout.spring.support.Instrumentation;
import dev.turnout.worker.CurrentJob;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.function.SingletonSupplier;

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

  private final BooleanSupplier managesJoinedSource;

  private AfterCommitDeferral(BooleanSupplier managesJoinedSource) {
    this.managesJoinedSource = managesJoinedSource;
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
          manager.addListener(new AfterCommitDeferral(() -> dataSources.isJoined(source)));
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
    // A manager may reach the job's connection through a wrapper, which only its commit shows. That
    // is settled before the first callback runs, since a callback may commit too.
    Commits commits = job.state(Commits.class, Commits::new);
    int before = commits.all();
    Supplier<Boolean> waits =
        SingletonSupplier.of(() -> managesJoinedSource.getAsBoolean() || commits.all() != before);
    List<TransactionSynchronization> callbacks =
        TransactionSynchronizationManager.getSynchronizations();
    TransactionSynchronizationManager.clearSynchronization();
    TransactionSynchronizationManager.initSynchronization();
    for (TransactionSynchronization callback : callbacks) {
      TransactionSynchronizationManager.registerSynchronization(
          DEFERRED.matcher(callback.getClass().getName()).matches()
              ? new Deferred(job, waits, callback)
              : callback);
    }
  }

  private record Deferred(
      CurrentJob job, Supplier<Boolean> waits, TransactionSynchronization callback)
      implements TransactionSynchronization {
    @Override
    public int getOrder() {
      return callback.getOrder();
    }

    @Override
    public void afterCommit() {
      if (!waits.get()) {
        callback.afterCommit();
      }
    }

    @Override
    public void afterCompletion(int status) {
      if (status != STATUS_COMMITTED || !waits.get()) {
        callback.afterCompletion(status);
        return;
      }
      job.afterCommit(callback::afterCommit);
      job.afterCommit(() -> callback.afterCompletion(STATUS_COMMITTED));
      job.afterFailure(() -> callback.afterCompletion(STATUS_ROLLED_BACK));
    }
  }
}
