package dev.turnout.shadowwriter.files;

import dev.turnout.common.DaemonThreads;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Turns file access that hangs, as on a dead network mount, into a failure. Such a call cannot be
 * interrupted, so it runs on another thread, which is left behind. Thread-safe.
 */
final class FileWatchdog {
  /** A file operation. It may outlive a failed call, so it must change nothing still in use. */
  interface Access<T> {
    /** {@code progress} is to be run at each step of long work. */
    T run(Runnable progress) throws IOException;
  }

  /** The timeout is split into this many waits, so a pause of the whole process uses only one. */
  private static final int WAITS = 10;

  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(DaemonThreads.named("outcome-file"));

  private final Duration timeout;
  private final Map<String, Future<?>> hung = new ConcurrentHashMap<>();

  /** {@code timeout} is how long an access may go without progress. */
  FileWatchdog(Duration timeout) {
    this.timeout = timeout;
  }

  /** Fails at once while an earlier access to the same subject still hangs. */
  <T> T call(String subject, Access<T> access) throws IOException {
    hung.values().removeIf(Future::isDone);
    if (!hung.containsKey(subject)) {
      Progress progress = new Progress();
      Future<T> result = THREADS.submit(() -> access.run(progress));
      for (int idle = 0; idle < WAITS; idle = progress.wasMade() ? 0 : idle + 1) {
        try {
          return result.get(timeout.toNanos() / WAITS, TimeUnit.NANOSECONDS);
        } catch (TimeoutException stillRunning) {
          // Still running: the loop checks whether it made progress.
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          progress.abandoned = true;
          throw new InterruptedIOException("the wait for " + subject + " was interrupted");
        } catch (ExecutionException e) {
          throw rethrown(e);
        }
      }
      progress.abandoned = true;
      hung.put(subject, result);
    }
    throw new IOException(subject + " gives no answer");
  }

  private static IOException rethrown(ExecutionException e) {
    if (e.getCause() instanceof RuntimeException unchecked) {
      throw unchecked;
    }
    if (e.getCause() instanceof Error error) {
      throw error;
    }
    return e.getCause() instanceof IOException failure ? failure : new IOException(e);
  }

  private static final class Progress implements Runnable {
    private volatile boolean made;
    volatile boolean abandoned;

    @Override
    public void run() {
      if (abandoned) {
        throw new CancellationException();
      }
      if (!made) {
        made = true;
      }
    }

    /** Whether there was progress since the last call. */
    boolean wasMade() {
      boolean was = made;
      made = false;
      return was;
    }
  }
}
