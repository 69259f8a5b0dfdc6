package dev.turnout.comparator.guard;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.capture.CaptureConfig;
import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.evidence.EvidenceTally;
import dev.turnout.comparator.evidence.LegacyBaseline;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.RouteReadings;
import dev.turnout.comparator.evidence.TimedCounts;
import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.bins.Bins;
import dev.turnout.comparator.evidence.summary.PairComparer;
import dev.turnout.comparator.join.MessageIds;
import dev.turnout.comparator.join.NameTable;
import dev.turnout.comparator.judge.queues.ConsumerPresence;
import dev.turnout.comparator.judge.stats.Proportion;
import dev.turnout.config.AbortLimits;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockReader;
import dev.turnout.store.tables.SideReading;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/** Tracks the evidence of one step of one route, with no I/O and no clock. Not thread-safe. */
final class StepTracker {
  static final int BUDGET_BYTES = 32 << 20;

  /**
   * Raise this whenever the checkpoint's content changes, and keep reading the earlier formats: a
   * checkpoint holds counts whose evidence has expired. {@link CheckpointRewriter} reads it too.
   */
  static final int FORMAT = 5;

  private static final int BUFFER_BYTES = 64 << 10;
  private static final long MOST_MADE_UP = Duration.ofHours(1).toMillis();

  /** Everything up to this block has been read. */
  long lastBlock;

  private final Step step;
  private final long since;
  private final String identity;
  private final LegacyBaseline baseline;
  private final NameTable names;
  private final StepMemory memory;
  private long judgedAt;
  private boolean passedOver;

  StepTracker(RouteConfig route, Step step, LegacyBaseline baseline, long budget) {
    names = new NameTable(route.jobTypes());
    this.step = step;
    this.baseline = baseline;
    identity = identity(route, step);
    since = step.since().toEpochMilli();
    judgedAt = since;
    memory = new StepMemory(route, step, baseline, budget, names);
  }

  /** Call once for each block, in the order in which the blocks were written. */
  void read(BlockReader block) {
    names.forEach(block, entry -> take(entry, block.writtenAt()));
    memory.makeRoom(block.writtenAt());
  }

  private void take(BlockEntry entry, long arrivedAt) {
    memory.activity.add(entry);
    if (!MessageIds.isJoined(entry)) {
      return;
    }
    switch (entry.kind()) {
      case OUTCOME -> {
        // Some logs give whole seconds, so the outcome may be up to 999 ms later than it says.
        boolean kept = memory.recent.reported(entry, arrivedAt, entry.time() + 999 >= since);
        passedOver |= !kept;
        // Count it at its arrival too, so that a consumer with a slow clock is seen to be alive.
        if (kept && arrivedAt - entry.time() > EvidenceSpan.SLACK_MILLIS) {
          memory.activity.of(entry.side()).reports.add(arrivedAt, 1);
        }
      }
      case CALL -> passedOver |= !memory.recent.reported(entry, arrivedAt, false);
      case DEAD -> memory.recent.reported(entry, arrivedAt, false);
      default -> {
        if (entry.time() >= since - memory.span) {
          memory.recent.routed(entry, arrivedAt);
        }
      }
    }
  }

  /**
   * Whether an outcome may have been ignored since the last call. Its ledger entry may arrive
   * later, so the caller should {@link #readAgain read those blocks again} after the next ones.
   */
  boolean takePassedOver() {
    boolean was = passedOver || memory.recent.sample.isPartial();
    passedOver = false;
    return was;
  }

  void readAgain(BlockReader block) {
    names.forEach(
        block,
        entry -> {
          if (entry.kind() == BlockEntry.Kind.OUTCOME || entry.kind() == BlockEntry.Kind.CALL) {
            memory.recent.reported(entry, block.writtenAt(), false);
          }
        });
  }

  /** The evidence to judge at that time. It is valid until more blocks are read. */
  RouteEvidence evidence(RouteConfig route, RouteReadings readings, Instant at) {
    long now = at.toEpochMilli();
    long usual = now - Math.max(memory.span, ConsumerPresence.reach(route.abort()).toMillis());
    // After a gap in judging, also read up to an hour of the queue readings that were missed.
    long readingsFrom = Math.max(since, Math.max(usual - MOST_MADE_UP, Math.min(usual, judgedAt)));
    memory.activity.countDeadLetters(route, readings);
    memory.tidy(now);
    judgedAt = now;
    return new RouteEvidence(
        route,
        new EvidenceSpan(since, now, now, true),
        memory.activity,
        memory.tally(now),
        baseline,
        readings,
        readingsFrom);
  }

  KeyCensus census() {
    return memory.census();
  }

  /** The baseline for the next step, with this step's figures of legacy added. */
  LegacyBaseline nextBaseline(RouteEvidence evidence) {
    Bins bins = evidence.bins();
    Bin legacy = bins.total(Side.LEGACY);
    // Use the median group of keys, since one busy key can cause most of the failures.
    double usual =
        IntStream.range(0, Bin.GROUPS)
            .mapToDouble(
                group ->
                    new Proportion(
                            legacy.count(BinCounter.FAILED, group),
                            legacy.count(BinCounter.FINISHED, group))
                        .rate())
            .sorted()
            .toArray()[Bin.GROUPS / 2];
    return baseline.withStep(
        bins, Bins.width(evidence.route().abort().window()), memory.proneKeys.rates(usual));
  }

  /** Readings from before the step count too, since legacy gets no work at share 100. */
  boolean isLegacyAlive(RouteReadings readings, Instant at) {
    long now = at.toEpochMilli();
    EvidenceSpan span = new EvidenceSpan(now - memory.span, now, now, true);
    TimedCounts reports = memory.activity.of(Side.LEGACY).reports;
    return reports.between(span.from(), now) > 0
        || new ConsumerPresence(
                readings.since(
                    Side.LEGACY, SideReading.Subject.QUEUE, Instant.ofEpochMilli(span.from())),
                reports,
                span)
            .seen();
  }

  /** The earliest time whose evidence can concern this step. */
  Instant start() {
    return step.since().minusMillis(memory.span);
  }

  Instant judgedAt() {
    return Instant.ofEpochMilli(judgedAt);
  }

  boolean follows(RouteConfig route, Step other) {
    return identity.equals(identity(route, other));
  }

  /** Covers every setting that affects the counts, so that a change to one forces a recount. */
  private static String identity(RouteConfig route, Step step) {
    AbortLimits limits = route.abort();
    String settings =
        List.of(
                limits.window(),
                limits.maturity(),
                EvidenceTally.durations(limits),
                new TreeMap<>(route.jobTypes()),
                new TreeSet<>(route.effects().ignore()),
                new TreeMap<>(route.effects().tolerance()),
                PairComparer.configuredTables(route),
                Stream.of(Side.values()).map(side -> PairComparer.zone(route, side)).toList(),
                Stream.of(Side.values()).map(side -> RouteEvidence.hasDlq(route, side)).toList())
            .toString();
    CaptureConfig capture = route.capture();
    if (capture != null) {
      settings +=
          List.of(
              new TreeSet<>(capture.ignore()),
              new TreeSet<>(requireNonNullElse(capture.tables(), Set.of())));
    }
    return FORMAT
        + " "
        + step.since().toEpochMilli()
        + " "
        + step.share()
        + " "
        + step.mirror()
        + " "
        + BlockEntry.HASHER.hashCharsToLong(settings);
  }

  byte[] checkpoint() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Deflater fast = new Deflater(Deflater.BEST_SPEED);
    try (DataOutputStream out =
        new DataOutputStream(
            new BufferedOutputStream(
                new DeflaterOutputStream(bytes, fast, BUFFER_BYTES), BUFFER_BYTES))) {
      out.writeUTF(identity);
      names.write(out);
      out.writeLong(lastBlock);
      out.writeLong(judgedAt);
      memory.write(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      fast.end();
    }
    return bytes.toByteArray();
  }

  /** Empty when the checkpoint is of another step or other settings, or damaged. */
  static Optional<StepTracker> restore(
      byte[] checkpoint, RouteConfig route, Step step, LegacyBaseline baseline, long budget) {
    try (DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(
                new InflaterInputStream(new ByteArrayInputStream(checkpoint))))) {
      if (!in.readUTF().equals(identity(route, step))) {
        return Optional.empty();
      }
      StepTracker tracker = new StepTracker(route, step, baseline, budget);
      tracker.names.read(in);
      tracker.lastBlock = in.readLong();
      tracker.judgedAt = in.readLong();
      tracker.memory.read(in, tracker.judgedAt);
      // Reading to the end verifies the checksum.
      return in.read() < 0 ? Optional.of(tracker) : Optional.empty();
    } catch (IOException | RuntimeException damaged) {
      return Optional.empty();
    }
  }
}
