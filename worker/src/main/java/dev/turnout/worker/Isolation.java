package dev.turnout.worker;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs code that only observes a job, so that its failure cannot fail or repeat the job. That
 * includes errors, such as those of a library in an unexpected version. Thread-safe.
 */
final class Isolation {
  private static final Logger LOG = LoggerFactory.getLogger(Isolation.class);

  /** Each kind of failure is logged once, since it usually repeats for every job. */
  private final Set<String> logged = ConcurrentHashMap.newKeySet();

  void run(String what, Runnable observer) {
    try {
      observer.run();
    } catch (Throwable e) {
      log(what, e);
    }
  }

  <T> T get(String what, Supplier<T> observer, T fallback) {
    try {
      return observer.get();
    } catch (Throwable e) {
      log(what, e);
      return fallback;
    }
  }

  private void log(String what, Throwable failure) {
    if (logged.add(what + failure.getClass().getName())) {
      LOG.warn("{} failed. Jobs are not affected, and repeats are not logged.", what, failure);
    }
  }
}
