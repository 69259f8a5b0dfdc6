package dev.turnout.worker;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.Claim;
import dev.turnout.brokers.Daemons;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.Intake;
import dev.turnout.brokers.Settlement;
import dev.turnout.connections.ConfigException;
import dev.turnout.messages.Job;
import dev.turnout.messages.JobReader;
import dev.turnout.messages.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one thread that talks to the broker: it claims jobs, hands them out and settles them. */
final class Dispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
  private static final Backoff RECONNECT =
      new Backoff(Duration.ofMillis(100), Duration.ofSeconds(2));
  private static final Duration BRIEFLY = Duration.ofMillis(1);
  private static final Duration BUSY = Duration.ofMillis(5);
  private static final Duration IDLE = Duration.ofMillis(50);
  private static final Duration CHORES = Duration.ofMillis(250);
  private static final Duration AFTER_ABANDONING = Duration.ofSeconds(1);
  private static final Duration BETWEEN_WARNINGS = Duration.ofSeconds(10);

  private record Ended(Held held, Ending ending) {}

  private final WorkerConfig config;
  private final Intake intake;
  private final JobRunner runner;
  private final JobReader reader;
  private final Lanes lanes;
  private final ExecutorService threads;
  private final BlockingQueue<Ended> ended = new LinkedBlockingQueue<>();
  private final Map<Settlement, Held> toSettle = new LinkedHashMap<>();
  private final Map<Settlement, Held> refused = new LinkedHashMap<>();
  private List<Claim> unchecked = List.of();
  private long nextChores = System.nanoTime();
  private long nextWarning = System.nanoTime();
  private boolean warnedOfNoKey;
  private volatile int brokerFailures;
  private volatile boolean opened;
  private volatile boolean stopping;
  private volatile int running;
  private volatile int waiting;

  Dispatcher(WorkerConfig config, Intake intake, JobRunner runner) {
    this.config = config;
    this.intake = intake;
    this.runner = runner;
    reader = new JobReader(config.layout());
    lanes =
        new Lanes(
            config.spec().concurrency(),
            config.spec().capacity(),
            config.spec().lease(),
            runner::overdue);
    threads =
        Executors.newFixedThreadPool(config.spec().concurrency(), Daemons.named("turnout-job"));
  }

  int running() {
    return running;
  }

  int waiting() {
    return waiting;
  }

  boolean isConsuming() {
    return opened && brokerFailures == 0 && !stopping;
  }

  void stop() {
    stopping = true;
  }

  /** Works until it is stopped, and leaves the intake closed. */
  void run() throws InterruptedException {
    try (intake) {
      try {
        while (!stopping) {
          withBroker(opened ? this::work : this::open);
        }
        drain(config.shutdown());
      } finally {
        stopping = true;
        // Abort jobs before closing the intake, so that none commits after it has been given back.
        runner.abandon();
        acquitRunningJobs();
      }
      drain(AFTER_ABANDONING);
    } finally {
      threads.shutdownNow();
    }
  }

  /** Tells the broker that the running jobs did not crash, as deploys may stop a long job often. */
  private void acquitRunningJobs() throws InterruptedException {
    List<Held> cut = lanes.runningJobs();
    Thread telling =
        Daemons.named("turnout-stop").newThread(() -> cut.forEach(job -> job.claim.leave()));
    telling.start();
    telling.join(AFTER_ABANDONING.toMillis());
  }

  /** Runs one round with the broker. The round returns how long to then wait for a job to end. */
  private void withBroker(Supplier<Duration> round) throws InterruptedException {
    try {
      Duration wait = round.get();
      brokerFailures = 0;
      collect(wait);
    } catch (BrokerException e) {
      if (e.needsOperator() && !opened) {
        throw e;
      }
      warn(e.getMessage());
      int failures = brokerFailures + 1;
      brokerFailures = failures;
      collect(RECONNECT.after(failures));
    }
  }

  private Duration open() {
    intake.open();
    opened = true;
    refuseShadowsQueue();
    LOG.info(
        "Consuming {} as a {} worker.",
        config.spec().queue().name(),
        config.isShadow() ? "shadow" : "live");
    return Duration.ZERO;
  }

  private Duration work() {
    settle();
    startReady();
    int room = lanes.room();
    if (room == 0 || stopping) {
      intake.keep();
      return lanes.running() < config.spec().concurrency() ? BUSY : IDLE;
    }
    boolean idle = lanes.running() + lanes.waiting() == 0;
    if (unchecked.isEmpty()) {
      unchecked = intake.take(room, idle ? IDLE : BRIEFLY);
    }
    List<Claim> claims = unchecked;
    if (!claims.isEmpty()) {
      refuseShadowsQueue();
      unchecked = List.of();
    }
    for (Claim claim : claims) {
      Held held = new Held(claim, reader.read(claim.message()));
      held.suspect = runner.mustRunAlone(held);
      warnOfNoKey(held.job);
      lanes.add(held);
    }
    startReady();
    return claims.isEmpty() && !idle ? BUSY : Duration.ZERO;
  }

  /** Stops a live worker on a shadow queue. Checked per fetch, as the first copy sets the mark. */
  private void refuseShadowsQueue() {
    String mark = config.isShadow() ? null : intake.shadowMark(unchecked);
    if (mark != null) {
      throw new ConfigException(
          ("live_queue is %s, a route's shadow queue, whose jobs have already run. Name it as"
                  + " shadow_queue, or name the candidate's queue. If it is no shadow any more,"
                  + " empty it and remove %s.")
              .formatted(config.spec().queue().name(), mark));
    }
  }

  /** Warns once, since a misspelt key path would otherwise turn ordering off unnoticed. */
  private void warnOfNoKey(Job job) {
    if (!warnedOfNoKey
        && job.obstacle() == Reason.KEY_MISSING
        && !config.layout().key().isEmpty()) {
      warnedOfNoKey = true;
      LOG.warn("A job has nothing at the path in `key`. Such jobs run in any order, side by side.");
    }
  }

  private void drain(Duration limit) throws InterruptedException {
    long deadline = System.nanoTime() + limit.toNanos();
    while ((lanes.running() > 0 || !toSettle.isEmpty()) && System.nanoTime() - deadline < 0) {
      withBroker(
          () -> {
            settle();
            intake.keep();
            return BUSY;
          });
    }
  }

  private void startReady() {
    while (!stopping) {
      Held held = lanes.start(System.nanoTime());
      if (held == null) {
        break;
      }
      threads.execute(() -> attempt(held));
    }
    running = lanes.running();
    waiting = lanes.waiting();
  }

  private void attempt(Held held) {
    // Should the runner itself fail, as when memory runs out, the job must not stay held for ever.
    Ending ending = new Ending.Again(Duration.ofSeconds(1), true);
    try {
      held.claim.enter();
      if (!stopping && !held.claim.isLost()) {
        ending = runner.run(held);
      }
      held.claim.leave();
    } finally {
      ended.add(new Ended(held, ending));
    }
  }

  private void collect(Duration wait) throws InterruptedException {
    Ended next = ended.poll(wait.toNanos(), TimeUnit.NANOSECONDS);
    for (; next != null; next = ended.poll()) {
      lanes.stopped(next.held());
      conclude(next.held(), next.ending());
    }
    if (System.nanoTime() - nextChores >= 0) {
      nextChores = System.nanoTime() + CHORES.toNanos();
      lanes.wakeLost();
      toSettle.putAll(refused);
      refused.clear();
    }
    running = lanes.running();
    waiting = lanes.waiting();
  }

  private void conclude(Held held, Ending ending) {
    Claim claim = held.claim;
    if (ending instanceof Ending.Again again) {
      // A job with a key is retried here, or later jobs would overtake it. So is a job whose
      // failure uses up no attempt, since the broker would count one.
      if (held.key == null && held.excused == 0 && !again.excused() && intake.delays()) {
        toSettle.put(new Settlement.Retry(claim, again.delay()), held);
      } else {
        held.failures++;
        held.excused += again.excused() ? 1 : 0;
        lanes.rest(held, System.nanoTime() + again.delay().toNanos());
      }
    } else if (ending instanceof Ending.Dead dead && !config.isShadow()) {
      FailureMarks marks = new FailureMarks(dead.reason(), held.attempt(), Instant.now());
      toSettle.put(new Settlement.Bury(claim, marks), held);
    } else {
      toSettle.put(new Settlement.Finish(claim), held);
    }
  }

  private void settle() {
    List<Settlement> wanted =
        toSettle.keySet().stream().filter(one -> !one.claim().isLost()).toList();
    for (Settlement later : wanted.isEmpty() ? wanted : intake.settle(wanted)) {
      refused.put(later, requireNonNull(toSettle.remove(later)));
      // A first refusal may only mean that the confirmation is on its way.
      if (later instanceof Settlement.Bury bury
          && bury.marks().failedAt().plus(BETWEEN_WARNINGS).isBefore(Instant.now())) {
        warn("The dead-letter queue has not taken a failed job, which stays held until it does.");
      }
    }
    toSettle.values().forEach(lanes::remove);
    toSettle.clear();
  }

  private void warn(@Nullable String sentence) {
    if (System.nanoTime() - nextWarning >= 0) {
      nextWarning = System.nanoTime() + BETWEEN_WARNINGS.toNanos();
      LOG.warn("{}", sentence);
    }
  }
}
