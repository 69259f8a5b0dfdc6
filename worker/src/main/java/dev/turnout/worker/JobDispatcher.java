package dev.turnout.worker;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.common.Backoff;
import dev.turnout.common.Stopwatch;
import dev.turnout.connections.ConfigException;
import dev.turnout.messages.Format;
import dev.turnout.messages.Job;
import dev.turnout.messages.JobLayout;
import dev.turnout.messages.JobReader;
import dev.turnout.messages.Reason;
import dev.turnout.messages.SchemaUnavailableException;
import dev.turnout.messages.formats.TimeLimits;
import dev.turnout.worker.scheduling.AttemptRunner;
import dev.turnout.worker.scheduling.ClaimedJob;
import dev.turnout.worker.scheduling.EarlyJobs;
import dev.turnout.worker.scheduling.JobDisposition;
import dev.turnout.worker.scheduling.JobScheduler;
import dev.turnout.worker.settings.WorkerConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one thread that talks to the broker: it claims jobs, hands them out and settles them. Turnout
 * also delivers to HTTP endpoints with it. Applications use {@link Worker} instead.
 */
public final class JobDispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(JobDispatcher.class);
  private static final Backoff RECONNECT =
      new Backoff(Duration.ofMillis(100), Duration.ofSeconds(2), 1);
  private static final Duration BRIEFLY = Duration.ofMillis(1);
  private static final Duration BUSY = Duration.ofMillis(5);
  private static final Duration IDLE = Duration.ofMillis(50);
  private static final Duration UPKEEP = Duration.ofMillis(250);
  private static final Duration AFTER_ABANDONING = Duration.ofSeconds(1);
  private static final Duration BETWEEN_WARNINGS = Duration.ofSeconds(10);

  /** A job that is due later waits in the broker if it can, where a rollback finds it. */
  private static final Duration LONGEST_EARLY_HOLD = Duration.ofSeconds(10);

  private record Ended(ClaimedJob claimed, JobDisposition disposition) {}

  private final WorkerSpec spec;
  private final JobLayout layout;
  private final Duration shutdown;
  private final Intake intake;
  private final AttemptRunner runner;
  private final JobReader reader;
  private final JobScheduler scheduler;
  private final EarlyJobs early = new EarlyJobs();
  private final BlockingQueue<Ended> ended = new LinkedBlockingQueue<>();
  private final Map<Settlement, ClaimedJob> toSettle = new LinkedHashMap<>();
  private final Map<Settlement, ClaimedJob> refused = new LinkedHashMap<>();
  private final Stopwatch sinceUpkeep = new Stopwatch();
  private final Stopwatch sinceWarning = new Stopwatch();
  private List<Claim> unchecked = List.of();
  private boolean warnedOfNoKey;
  private volatile int brokerFailures;
  private volatile boolean opened;
  private volatile boolean stopping;
  private volatile int running;
  private volatile int waiting;

  JobDispatcher(WorkerConfig config, Intake intake, JobRunner runner) {
    this(
        config.spec(),
        config.layout(),
        config.shutdown(),
        intake,
        new HandlerThreads(runner, config.spec().concurrency()));
  }

  /**
   * @param shutdown how long running jobs may take to finish after {@link #stop}
   */
  public JobDispatcher(
      WorkerSpec spec, JobLayout layout, Duration shutdown, Intake intake, AttemptRunner runner) {
    this.spec = spec;
    this.layout = layout;
    this.shutdown = shutdown;
    this.intake = intake;
    this.runner = runner;
    reader = new JobReader(layout);
    scheduler =
        new JobScheduler(spec.concurrency(), spec.capacity(), spec.lease(), runner::overdue);
  }

  int running() {
    return running;
  }

  int waiting() {
    return waiting;
  }

  public boolean holdsJobs() {
    return running + waiting > 0;
  }

  public boolean isConsuming() {
    return opened && brokerFailures == 0 && !stopping;
  }

  public void stop() {
    stopping = true;
  }

  /** Works until it is stopped, and leaves the intake and the runner closed. */
  public void run() throws InterruptedException {
    try (runner;
        intake) {
      try {
        while (!stopping) {
          withBroker(opened ? this::work : this::open);
        }
        drain(shutdown);
      } finally {
        stopping = true;
        // Abort jobs before closing the intake, so that none commits after it has been given back.
        runner.abandon(scheduler.runningJobs());
      }
      drain(AFTER_ABANDONING);
    }
  }

  private boolean isShadow() {
    return spec.dlq() == null;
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
    LOG.info("Consuming {} as a {} worker.", spec.queue().name(), isShadow() ? "shadow" : "live");
    return Duration.ZERO;
  }

  private Duration work() {
    settle();
    startReady();
    int room = room();
    if (room == 0 || stopping) {
      intake.keepAlive();
      return scheduler.running() < spec.concurrency() ? BUSY : IDLE;
    }
    boolean idle = scheduler.running() + scheduler.waiting() == 0;
    if (unchecked.isEmpty()) {
      unchecked = intake.take(room, idle ? IDLE : BRIEFLY);
    }
    List<Claim> claims = unchecked.subList(0, readable(unchecked));
    if (claims.isEmpty() && !unchecked.isEmpty()) {
      intake.keepAlive();
      return IDLE;
    }
    if (!claims.isEmpty()) {
      refuseShadowsQueue();
      unchecked = List.copyOf(unchecked.subList(claims.size(), unchecked.size()));
    }
    for (Claim claim : claims) {
      ClaimedJob claimed = new ClaimedJob(claim, reader.read(claim.message()));
      runner.admit(claimed);
      warnOfNoKey(claimed.job);
      schedule(claimed);
    }
    startReady();
    return claims.isEmpty() && !idle ? BUSY : Duration.ZERO;
  }

  /** Early jobs have a limit of their own, so that they do not keep out those that are due. */
  private int room() {
    return early.isFull() ? 0 : scheduler.room();
  }

  private void schedule(ClaimedJob claimed) {
    Instant now = Instant.now();
    TimeLimits limits = TimeLimits.of(spec.format(), claimed.claim.message());
    // A shadow may lag, and must still run what legacy ran in time.
    claimed.expireAt(isShadow() ? null : limits.expires());
    Duration wait = limits.untilDue(now);
    if (wait.isZero()) {
      scheduler.add(claimed);
    } else if (intake.supportsUnrunRetry()
        && (wait.compareTo(LONGEST_EARLY_HOLD) > 0 || early.size() >= spec.capacity())) {
      toSettle.put(new Settlement.Retry(claimed.claim, wait, /* unrun= */ true), claimed);
    } else {
      early.add(claimed, now.plus(wait));
    }
  }

  /** How many come before the first that waits for a schema, and so could have any key. */
  private int readable(List<Claim> claims) {
    int count = claims.size();
    // All are asked for, so that their waits do not add up.
    for (int i = 0; i < claims.size(); i++) {
      SchemaUnavailableException missing = reader.missingSchema(claims.get(i).message());
      if (missing != null) {
        count = Math.min(count, i);
        if (!missing.isPending()) {
          warn(missing.getMessage() + " Jobs wait for it.");
        }
      }
    }
    return count;
  }

  /** Stops a live worker on a shadow queue. Checked per fetch, as the first copy sets the mark. */
  private void refuseShadowsQueue() {
    String mark = isShadow() ? null : intake.shadowMark(unchecked);
    if (mark != null) {
      throw new ConfigException(
          ("live_queue is %s, a route's shadow queue, whose jobs have already run. Name it as"
                  + " shadow_queue, or name the candidate's queue. If it is no shadow any more,"
                  + " empty it and remove %s.")
              .formatted(spec.queue().name(), mark));
    }
  }

  /** Warns once, since a misspelt key path would otherwise turn ordering off unnoticed. */
  private void warnOfNoKey(Job job) {
    if (!warnedOfNoKey && job.obstacle() == Reason.KEY_MISSING && !layout.key().isEmpty()) {
      warnedOfNoKey = true;
      LOG.warn("A job has nothing at the path in `key`. Such jobs run in any order, side by side.");
    }
  }

  private void drain(Duration limit) throws InterruptedException {
    long deadline = System.nanoTime() + limit.toNanos();
    while ((scheduler.running() > 0 || !toSettle.isEmpty()) && System.nanoTime() - deadline < 0) {
      withBroker(
          () -> {
            settle();
            intake.keepAlive();
            return BUSY;
          });
    }
  }

  private void startReady() {
    Instant now = Instant.now();
    early.release(now, scheduler::add);
    while (!stopping) {
      ClaimedJob claimed = scheduler.start(System.nanoTime());
      if (claimed == null) {
        break;
      }
      claimed.checkExpiry(now);
      runner.start(
          claimed,
          () -> !stopping && !claimed.claim.isLost(),
          disposition -> ended.add(new Ended(claimed, disposition)));
    }
    running = scheduler.running();
    waiting = scheduler.waiting() + early.size();
  }

  private void collect(Duration wait) throws InterruptedException {
    Ended next = ended.poll(wait.toNanos(), TimeUnit.NANOSECONDS);
    for (; next != null; next = ended.poll()) {
      scheduler.stopped(next.claimed());
      conclude(next.claimed(), next.disposition());
    }
    if (sinceUpkeep.lap(UPKEEP)) {
      scheduler.wakeLost();
      early.dropLost();
      toSettle.putAll(refused);
      refused.clear();
    }
    running = scheduler.running();
    waiting = scheduler.waiting() + early.size();
  }

  private void conclude(ClaimedJob claimed, JobDisposition disposition) {
    Claim claim = claimed.claim;
    if (disposition instanceof JobDisposition.Repeat repeat) {
      claimed.countRepeat();
      scheduler.delay(claimed, System.nanoTime() + repeat.delay().toNanos());
    } else if (disposition instanceof JobDisposition.Again again) {
      // A job with a key is retried here, or later jobs would overtake it. So is a job whose
      // failure uses up no attempt, since the broker would count one.
      if (claimed.key == null
          && claimed.excused() == 0
          && !again.excused()
          && intake.supportsDelayedRetry()) {
        toSettle.put(new Settlement.Retry(claim, again.delay()), claimed);
      } else {
        claimed.countFailure(again.excused());
        scheduler.delay(claimed, System.nanoTime() + again.delay().toNanos());
      }
    } else if (disposition instanceof JobDisposition.Dead dead
        && !isShadow()
        // Celery discards an expired task, where Laravel keeps such a job among its failed ones.
        && !(claimed.isExpired() && spec.format() == Format.CELERY)) {
      FailureMarks marks = new FailureMarks(dead.reason(), claimed.attempt(), Instant.now());
      toSettle.put(new Settlement.Bury(claim, marks), claimed);
    } else {
      toSettle.put(new Settlement.Finish(claim), claimed);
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
    toSettle.forEach(
        (settlement, claimed) -> {
          if (!(settlement instanceof Settlement.Retry retry && retry.unrun())) {
            scheduler.remove(claimed);
          }
        });
    toSettle.clear();
  }

  private void warn(@Nullable String sentence) {
    if (sinceWarning.lap(BETWEEN_WARNINGS)) {
      LOG.warn("{}", sentence);
    }
  }
}
