package dev.turnout.schemas;

import dev.turnout.common.DaemonThreads;
import dev.turnout.common.Stopwatch;
import dev.turnout.messages.SchemaUnavailableException;
import dev.turnout.messages.SchemaUnavailableException.Cause;
import dev.turnout.messages.Schemas.Decoder;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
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

  /** After this time, the registry may have given the id that it lacked to a new schema. */
  private static final Duration STALE = Duration.ofSeconds(10);

  private static final Duration BETWEEN_WARNINGS = Duration.ofSeconds(30);

  private static final int THREADS = 4;

  /** Other binary data can look like a frame, with any id. Past this many, those are forgotten. */
  private static final int MOST_IDS = 100_000;

  private final String registry;
  private final Function<String, @Nullable Decoder> loader;
  private final Function<String, CompletableFuture<?>> beforeUse;
  private final Duration replicaLag;
  private final Map<String, Entry> entries = new ConcurrentHashMap<>();
  private final AtomicInteger highestId = new AtomicInteger();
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
   * @param beforeUse starts what a fetched id's messages wait for, which must end within seconds
   * @param replicaLag for how long a missing or unusable schema may be a replica's delay
   */
  SchemaCache(
      String registry,
      Function<String, @Nullable Decoder> loader,
      Function<String, CompletableFuture<?>> beforeUse,
      Duration replicaLag) {
    this.beforeUse = beforeUse;
    this.replicaLag = replicaLag;
    this.registry = registry;
    this.loader = loader;
    threads.allowCoreThreadTimeOut(true);
  }

  @Nullable Decoder find(String id) {
    Entry entry = entries.get(id);
    if (entry == null) {
      if (entries.size() >= MOST_IDS) {
        entries.values().removeIf(Entry::isVain);
      }
      entry = entries.computeIfAbsent(id, Entry::new);
    }
    Decoder known = entry.decoder;
    return known != null ? known : entry.ask();
  }

  int highestId() {
    return highestId.get();
  }

  private static CompletableFuture<Boolean> awaited() {
    return new CompletableFuture<Boolean>()
        .completeOnTimeout(false, FIRST_ANSWER.toMillis(), TimeUnit.MILLISECONDS);
  }

  private final class Entry {
    private final String id;
    private final Stopwatch sinceAnswer = new Stopwatch();
    private final Stopwatch sinceLacking = new Stopwatch();
    private CompletableFuture<Boolean> firstAnswer = awaited();
    private volatile @Nullable Decoder decoder;
    private boolean loading;
    private Cause cause = Cause.OUTAGE;
    private boolean lackedLong;
    private String problem;

    Entry(String id) {
      this.id = id;
      problem = registry + " has not given schema " + id + " yet.";
    }

    synchronized boolean isVain() {
      return decoder == null && !loading;
    }

    synchronized @Nullable Decoder ask() {
      if (decoder != null) {
        return decoder;
      }
      if (!loading && !sinceAnswer.isUnder(AFTER_FAILURE)) {
        loading = true;
        if (cause == Cause.ABSENT && sinceAnswer.isOver(STALE)) {
          firstAnswer = awaited();
        }
        threads.execute(this::load);
      }
      if (!firstAnswer.isDone()) {
        throw new SchemaUnavailableException(problem, firstAnswer);
      }
      if (lackedLong && cause == Cause.ABSENT) {
        return null;
      }
      throw new SchemaUnavailableException(
          problem, cause == Cause.UNUSABLE && !lackedLong ? Cause.OUTAGE : cause);
    }

    private void load() {
      try {
        Decoder loaded = loader.apply(id);
        if (loaded == null) {
          failed(Cause.ABSENT, registry + " has no schema " + id + ".");
        } else {
          var unused = beforeUse.apply(id).whenComplete((done, failure) -> fetched(loaded));
        }
      } catch (RegistryException e) {
        failed(
            e instanceof RegistryException.Unusable ? Cause.UNUSABLE : Cause.OUTAGE,
            String.valueOf(e.getMessage()));
      } catch (RuntimeException | LinkageError e) {
        failed(Cause.OUTAGE, registry + ": " + e);
      }
    }

    private synchronized void fetched(Decoder loaded) {
      if (!id.contains("-")) {
        highestId.accumulateAndGet(Integer.parseInt(id), Math::max);
      }
      decoder = loaded;
      firstAnswer.complete(true);
    }

    private synchronized void failed(Cause why, String sentence) {
      cause = why;
      problem = sentence;
      sinceLacking.runWhile(why != Cause.OUTAGE);
      // Decided by an answer and not by the clock alone, or an old answer could settle it.
      lackedLong = sinceLacking.isOver(replicaLag);
      loading = false;
      sinceAnswer.start();
      firstAnswer.complete(true);
      if (sinceWarning.lap(BETWEEN_WARNINGS)) {
        LOG.warn("{} Messages that name schema {} cannot be read.", problem, id);
      }
    }
  }
}
