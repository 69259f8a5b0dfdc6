package dev.turnout.brokers.redis.client;

import static java.util.stream.Collectors.joining;

import dev.turnout.brokers.BrokerException;
import dev.turnout.common.Causes;
import dev.turnout.common.DaemonThreads;
import dev.turnout.common.Stopwatch;
import dev.turnout.connections.Url;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Finds the primary, among the URL's servers or through its Sentinels. All connections to an
 * endpoint share one locator, so that they agree. Thread-safe; it does no I/O under its lock.
 */
final class PrimaryLocator {
  /** How long an answer is used before the servers are asked again. */
  private static final Duration FRESH = Duration.ofSeconds(2);

  /** How long the others are waited for once one server has answered. */
  private static final Duration STRAGGLERS = Duration.ofSeconds(2);

  private static final Map<RedisEndpoint, PrimaryLocator> SHARED = new ConcurrentHashMap<>();
  private static final Executor THREADS =
      Executors.newCachedThreadPool(DaemonThreads.named("redis-locator"));

  private final RedisEndpoint endpoint;
  private final boolean sentinel;
  private final Stopwatch sinceAnswered = Stopwatch.started();

  /** The URL's servers, the preferred one first. */
  private final List<Url.Host> servers;

  private final PrimarySelector best;
  private Url.@Nullable Host latest;
  private @Nullable CompletableFuture<Url.Host> search;

  private PrimaryLocator(RedisEndpoint endpoint) {
    this.endpoint = endpoint;
    sentinel = endpoint.master() != null;
    servers = new ArrayList<>(endpoint.servers());
    best = new PrimarySelector(servers.size());
  }

  static PrimaryLocator of(RedisEndpoint endpoint) {
    return SHARED.computeIfAbsent(endpoint, PrimaryLocator::new);
  }

  /** Returns the likely primary. The caller must still ask that server for its role. */
  Url.Host find() {
    if (!sentinel && endpoint.servers().size() == 1) {
      return endpoint.servers().get(0);
    }
    try {
      return search().get();
    } catch (ExecutionException e) {
      throw Causes.unwrap(e) instanceof RuntimeException known
          ? known
          : RedisErrors.explain(endpoint, Causes.unwrap(e));
    } catch (InterruptedException e) {
      throw RedisErrors.interrupted(endpoint, e);
    }
  }

  /** Whether another server is known to be the primary. Sentinels are asked in the background. */
  synchronized boolean isReplaced(Url.Host host) {
    if (sentinel) {
      var unused = search();
    }
    return latest != null && !latest.equals(host);
  }

  /** Makes the server that {@link #find} returned the last choice of the next search. */
  synchronized void avoid(Url.Host found) {
    if (servers.get(0).equals(found)) {
      Collections.rotate(servers, -1);
      search = null;
    }
  }

  private synchronized CompletableFuture<Url.Host> search() {
    if (search == null
        || search.isCompletedExceptionally()
        || (search.isDone() && sinceAnswered.isOver(FRESH))) {
      search = askAll();
    }
    return search;
  }

  /** Asks all servers at once, so that one that hangs cannot block the search. */
  private CompletableFuture<Url.Host> askAll() {
    CompletableFuture<Boolean> enough = new CompletableFuture<>();
    List<CompletableFuture<PrimaryReport>> asked = new ArrayList<>();
    for (Url.Host server : servers) {
      CompletableFuture<PrimaryReport> one =
          CompletableFuture.supplyAsync(() -> ask(server), THREADS);
      // Any Sentinel may know of a newer failover, but the preferred server's answer is final.
      long wait = !sentinel && asked.isEmpty() ? 0 : STRAGGLERS.toMillis();
      var unused =
          one.thenCompose(answer -> enough.completeOnTimeout(true, wait, TimeUnit.MILLISECONDS));
      asked.add(one);
    }
    var unused =
        CompletableFuture.allOf(asked.toArray(CompletableFuture<?>[]::new))
            .whenComplete((all, failure) -> enough.complete(true));
    return enough.thenApply(over -> choose(asked));
  }

  private PrimaryReport ask(Url.Host server) {
    return sentinel
        ? PrimaryReport.bySentinel(endpoint, server)
        : PrimaryReport.ofItself(endpoint, server);
  }

  private synchronized Url.Host choose(List<CompletableFuture<PrimaryReport>> asked) {
    List<PrimaryReport> answers = new ArrayList<>();
    List<BrokerException> failures = new ArrayList<>();
    for (CompletableFuture<PrimaryReport> one : asked) {
      try {
        if (one.isDone()) {
          answers.add(one.join());
        }
      } catch (CompletionException e) {
        if (!(e.getCause() instanceof BrokerException failure)) {
          throw e;
        }
        failures.add(failure);
      }
    }
    // If no Sentinel answers, keep the primary that they last reported.
    if (!answers.isEmpty()) {
      latest = best.select(answers);
    } else if (!sentinel || latest == null) {
      throw summary(failures);
    }
    if (!sentinel) {
      Collections.rotate(servers, -servers.indexOf(latest));
    }
    sinceAnswered.start();
    return latest;
  }

  private static BrokerException summary(List<BrokerException> failures) {
    String all =
        failures.stream().map(BrokerException::getMessage).distinct().collect(joining(" "));
    return failures.stream()
        .filter(BrokerException::needsOperator)
        .findFirst()
        .orElse(new BrokerException(all, failures.get(0)));
  }
}
