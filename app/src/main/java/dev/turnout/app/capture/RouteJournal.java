package dev.turnout.app.capture;

import dev.turnout.capture.CaptureConfig;
import dev.turnout.capture.CaptureException;
import dev.turnout.capture.calls.RecordedAnswers;
import dev.turnout.capture.journal.Journal;
import dev.turnout.capture.journal.JournalDatabase;
import dev.turnout.capture.journal.JournalPruner;
import dev.turnout.common.Scheduler;
import dev.turnout.common.Stopwatch;
import dev.turnout.comparator.evidence.summary.PairComparer;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.shadowwriter.outcomes.FieldHashing;
import dev.turnout.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The router's work for one route's capture, on tasks of its own. A reload may add, change or
 * remove the capture. No method that the live path calls waits for a database.
 */
public final class RouteJournal implements AutoCloseable {
  private static final Duration PRUNE_EVERY = Duration.ofSeconds(10);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(1);

  private record Active(
      CaptureConfig config,
      JournalDatabase production,
      JournalDatabase sandbox,
      MessageListing listing,
      CopyGate gate,
      JournalPruner pruner) {}

  private final String route;
  private final Store store;
  private final RouteConfig atStart;
  private final Queue<Active> retired = new ConcurrentLinkedQueue<>();
  private volatile @Nullable Active active;
  private volatile @Nullable String ignored;
  private volatile Supplier<Split> split;

  public RouteJournal(RouteConfig route, Store store) {
    this.route = route.name();
    this.store = store;
    atStart = route;
    split = route::split;
    configure(route.capture());
  }

  /**
   * @param inForce gives the split that the route has now
   * @param keep gives how long a recording is kept
   */
  public void start(Scheduler tasks, Supplier<Split> inForce, Supplier<Duration> keep) {
    split = inForce;
    Stopwatch sincePruned = Stopwatch.started();
    schedule(
        tasks,
        "listing",
        now -> now.listing().isDue(split.get()),
        now -> now.listing().run(split.get(), ignored));
    schedule(
        tasks,
        "pruning",
        now -> sincePruned.lap(PRUNE_EVERY),
        now -> {
          now.pruner().sweep(now.listing().surelyListedUntil());
          now.pruner().expire(keep.get());
        });
    schedule(tasks, "release of copies", now -> now.gate().isDue(), now -> now.gate().run());
    tasks.whenDue(
        "end of route " + route + "'s capture",
        () -> !retired.isEmpty(),
        () -> retire(retired.remove()));
  }

  private void schedule(
      Scheduler tasks, String name, Predicate<Active> due, Consumer<Active> work) {
    Stopwatch sinceFailed = new Stopwatch();
    tasks.whenDue(
        name + " for route " + route + "'s capture",
        () -> {
          Active now = active;
          return now != null && !sinceFailed.isUnder(PAUSE_AFTER_FAILURE) && due.test(now);
        },
        () -> {
          Active now = active;
          sinceFailed.start();
          if (now != null) {
            work.accept(now);
          }
          sinceFailed.reset();
        });
  }

  /** Only other databases need new connections; the comparator reads the rest for itself. */
  public synchronized void configure(@Nullable CaptureConfig config) {
    ignored = config == null ? null : config.ignoreAsJson();
    Active old = active;
    if (old != null
        && config != null
        && old.config().database().equals(config.database())
        && old.config().sandbox().equals(config.sandbox())) {
      return;
    }
    active = config == null ? null : open(config);
    if (old != null) {
      retired.add(old);
    }
  }

  private Active open(CaptureConfig config) {
    JournalDatabase production = new JournalDatabase(config.database());
    JournalDatabase sandbox = new JournalDatabase(config.sandbox());
    Journal journal = new Journal(production, route);
    return new Active(
        config,
        production,
        sandbox,
        new MessageListing(journal),
        new CopyGate(journal, new Journal(sandbox, route), store),
        new JournalPruner(production));
  }

  private static void retire(Active old) {
    old.gate().releaseAll();
    old.production().close();
    old.sandbox().close();
  }

  public void routed(List<RoutedMessage> messages) {
    Active now = active;
    if (now != null) {
      now.listing().add(messages, split.get());
    }
  }

  /** A message with no id of its own cannot be recorded, so its copy has nothing to wait for. */
  public synchronized boolean withholds(@Nullable String id, Runnable release) {
    Active now = active;
    if (now == null || id == null) {
      return false;
    }
    now.gate().hold(id, release);
    return true;
  }

  /** Empty for a route without capture. Blocks, and fails with {@link CaptureException}. */
  Optional<RecordedAnswers> answers(String id, int attempt) {
    return Optional.ofNullable(active)
        .map(
            now ->
                now.sandbox()
                    .use(
                        sql ->
                            RecordedAnswers.read(
                                sql, now.config().sandbox().keys(), route, id, attempt)));
  }

  /** For the shadow's calls. A reload cannot change how they are hashed. */
  FieldHashing hashing() {
    return new FieldHashing(atStart, PairComparer.zone(atStart, Side.SHADOW));
  }

  @Override
  public void close() {
    Stream.concat(Stream.ofNullable(active), retired.stream())
        .flatMap(each -> Stream.of(each.production(), each.sandbox()))
        .forEach(JournalDatabase::close);
  }
}
