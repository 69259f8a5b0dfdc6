package dev.turnout.app.dashboard;

import dev.turnout.brokers.BrokerException;
import dev.turnout.common.BackgroundTask;
import dev.turnout.common.DaemonThreads;
import dev.turnout.common.LoggedRoute;
import dev.turnout.comparator.Period;
import dev.turnout.comparator.ReportFolder;
import dev.turnout.comparator.ReportGenerator;
import dev.turnout.comparator.render.ReportIndex;
import dev.turnout.comparator.report.Report;
import dev.turnout.comparator.tally.HeapWatchdog;
import dev.turnout.config.Config;
import dev.turnout.connections.ConfigException;
import dev.turnout.messages.Side;
import dev.turnout.rollout.RouteAccess;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Caches the data that is too slow to read for each view of a route's page. It is refreshed only
 * while the page is viewed, one route at a time. After a refresh it pauses nine times as long as
 * that took, to leave the CPU to routing.
 */
final class ReportCache {
  static final Duration PERIOD = Duration.ofHours(1);
  private static final Duration LEAST_PAUSE = Duration.ofSeconds(5);
  private static final int PAST_REPORTS = 7;
  private static final Logger LOG = LoggerFactory.getLogger(ReportCache.class);
  private static final Semaphore ONE_AT_A_TIME = new Semaphore(1, true);
  private static final ThreadFactory THREADS = DaemonThreads.named("dashboard");

  /**
   * @param report of the last {@link #PERIOD}
   * @param deadLetters by side, where they could be counted
   */
  record Contents(
      @Nullable Report report,
      Map<Side, Long> deadLetters,
      List<ReportIndex.Line> pastReports,
      @Nullable String problem) {}

  private final Supplier<Config> config;
  private final Store store;
  private final String route;
  private final RouteAccess access;
  private final BackgroundTask refresh =
      new BackgroundTask(
          "report on the dashboard", work -> THREADS.newThread(work).start(), ONE_AT_A_TIME);
  private volatile Contents latest = new Contents(null, Map.of(), List.of(), null);
  private volatile long dueAt = System.nanoTime();

  ReportCache(Supplier<Config> config, Store store, String route, RouteAccess access) {
    this.config = config;
    this.store = store;
    this.route = route;
    this.access = access;
  }

  /** Returns the cached data at once, and starts a refresh if one is due. */
  synchronized Contents latest() {
    if (refresh.isIdle() && System.nanoTime() - dueAt >= 0) {
      refresh.start(this::renew);
    }
    return latest;
  }

  /** The cached data, without asking for a refresh. */
  Contents peek() {
    return latest;
  }

  private void renew() {
    long began = System.nanoTime();
    try {
      latest = read(config.get());
    } catch (StoreException | ConfigException e) {
      latest = new Contents(null, Map.of(), List.of(), e.getMessage());
    } catch (IOException | RuntimeException | VirtualMachineError e) {
      LOG.warn("Route {}: the dashboard's report failed: {}", new LoggedRoute(route), e.toString());
      latest = new Contents(null, Map.of(), List.of(), "The report failed; see Turnout's log.");
    } finally {
      long now = System.nanoTime();
      dueAt = now + Math.max(LEAST_PAUSE.toNanos(), 9 * (now - began));
    }
  }

  private Contents read(Config now) throws IOException {
    Map<Side, Long> letters = new EnumMap<>(Side.class);
    String problem = null;
    for (Side side : access.deadLetterSides()) {
      try {
        letters.put(side, access.deadLetterDepth(side));
      } catch (BrokerException e) {
        problem = e.getMessage();
      }
    }
    Period period = Period.since(store.now().minus(PERIOD));
    return new Contents(
        new ReportGenerator(now, store, new HeapWatchdog())
            .report(List.of(route), period, now.reports().showValues()),
        letters,
        new ReportFolder(now.reports().directory())
            .lines(PAST_REPORTS).stream().filter(line -> line.route().equals(route)).toList(),
        problem);
  }
}
