package dev.turnout.spring.jdbc;

import dev.turnout.spring.support.Instrumentation;
import dev.turnout.worker.CurrentJob;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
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
  public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
    if (failure == null && hasOwnCallbacks(transaction)) {
      CurrentJob.get()
          .filter(job -> !job.isCommitted())
          .ifPresent(
              job ->
                  TransactionSynchronizationManager.registerSynchronization(
                      new HeldCallbacks(job, managesJoinedSource.getAsBoolean())));
    }
  }

  @Override
  public void beforeCommit(TransactionExecution transaction) {
    if (!hasOwnCallbacks(transaction)) {
      return;
    }
    List<TransactionSynchronization> callbacks =
        TransactionSynchronizationManager.getSynchronizations();
    for (TransactionSynchronization each : callbacks) {
      if (each instanceof HeldCallbacks held) {
        Map<Boolean, List<TransactionSynchronization>> deferred =
            callbacks.stream()
                .collect(
                    Collectors.partitioningBy(
                        callback ->
                            !callback.equals(held)
                                && DEFERRED.matcher(callback.getClass().getName()).matches()));
        held.take(deferred.getOrDefault(true, List.of()));
        TransactionSynchronizationManager.clearSynchronization();
        TransactionSynchronizationManager.initSynchronization();
        deferred
            .getOrDefault(false, List.of())
            .forEach(TransactionSynchronizationManager::registerSynchronization);
      }
    }
  }

  private static boolean hasOwnCallbacks(TransactionExecution transaction) {
    return !transaction.isNested() && TransactionSynchronizationManager.isSynchronizationActive();
  }
}
