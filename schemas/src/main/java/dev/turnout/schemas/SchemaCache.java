package dev.turnout.schemas;

import dev.turnout.common.DaemonThreads;
import dev.turnout.common.Stopwatch;
import dev.turnout.messages.SchemaUnavailableException;
import dev.turnout.messages.Schemas.Decoder;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps decoders by id, and fetches them on its own threads. An id's schema never changes. */
final class SchemaCache {
  private static final Logger LOG = LoggerFactory.getLogger(SchemaCache.class);

  /** Ends the wait for a registry that answers each request in time, but needs many. */
  private static final Duration FIRST_ANSWER = Duration.ofSeconds(20);

  private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);
  private static final Duration AFTER_ABSENCE = Duration.ofMinutes(1);
  private static final Duration BETWEEN_WARNINGS = Duration.ofSeconds(30);

  /** A registry's replica may not have a new schema yet, so it is asked again after this time. */
  private static final Duration REPLICA_LAG = Duration.ofSeconds(2);

  private static final int THREADS = 4;

  /** Other binary data can look like a frame, with any id. Past this many, those are forgotten. */
  private static final int MOST_IDS = 100_000;

  private final String registry;
  private final Function<String, @Nullable Decoder> loader;
  private final Map<String, Entry> entries = new ConcurrentHashMap<>();
  private final Stopwatch sinceWarning = new Stopwatch();
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          10,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          DaemonThreads.named("turnout-schemas"));

  /**
   * @param loader blocks, and returns null for an id that the registry does not have
   */
  SchemaCache(String registry, Function<String, @Nullable Decoder> loader) {
    this.registry = registry;
    this.loader = loader;
    threads.allowCoreThreadTimeOut(true);
  }

  @Nullable Decoder find(String id) {
    Entry entry = entries.get(id);
    if (entry == null) {
      if (entries.size() >= MOST_IDS) {
        entries.values().removeIf(old -> old.decoder == null);
      }
      entry = entries.computeIfAbsent(id, Entry::new);
    }
    Decoder known = entry.decoder;
    return known != null ? known : entry.ask();
  }

  private final class Entry {
    private final String id;
    private final Stopwatch sinceAnswer = new Stopwatch();
    private final CompletableFuture<Boolean> firstAnswer =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(false, FIRST_ANSWER.toMillis(), TimeUnit.MILLISECONDS);
    private volatile @Nullable Decoder decoder;
    private boolean loading;
    private boolean absent;
    private String problem;

    Entry(String id) {
      this.id = id;
      problem = registry + " has not given schema " + id + " yet.";
    }

    synchronized @Nullable Decoder ask() {
      if (decoder == null
          && !loading
          && !sinceAnswer.isUnder(absent ? AFTER_ABSENCE : AFTER_FAILURE)) {
        loading = true;
        boolean lastTry = absent;
        threads.execute(() -> load(lastTry));
      }
      if (decoder != null || absent) {
        return decoder;
      }
      throw new SchemaUnavailableException(problem, firstAnswer.isDone() ? null : firstAnswer);
    }

    private void load(boolean lastTry) {
      try {
        Decoder loaded = loader.apply(id);
        if (loaded == null && !lastTry) {
          Executor later =
              CompletableFuture.delayedExecutor(
                  REPLICA_LAG.toMillis(), TimeUnit.MILLISECONDS, threads);
          later.execute(() -> load(true));
        } else {
          answered(loaded, null);
        }
      } catch (RuntimeException | LinkageError | StackOverflowError e) {
        answered(null, e instanceof RegistryException ? e.getMessage() : registry + ": " + e);
      }
    }

    private synchronized void answered(@Nullable Decoder loaded, @Nullable String failure) {
      decoder = loaded;
      absent |= loaded == null && failure == null;
      problem = failure != null ? failure : registry + " has no schema " + id + ".";
      loading = false;
      sinceAnswer.start();
      firstAnswer.complete(true);
      if (loaded == null && sinceWarning.lap(BETWEEN_WARNINGS)) {
        LOG.warn("{} Messages that name schema {} cannot be read.", problem, id);
      }
    }
  }
}
