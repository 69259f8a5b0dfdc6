package dev.turnout.app.capture;

import dev.turnout.capture.journal.Journal;
import dev.turnout.common.Stopwatch;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.tables.EvidenceTable;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds each copy back until the sandbox has the recording of its live attempt, or never will. */
final class CopyGate {
  /** After this the shadow gets the copy anyway, and reports it as not comparable. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(15);

  /** How long a recording may take to follow its outcome, and the other way round. */
  private static final Duration GRACE = Duration.ofSeconds(3);

  private static final Duration QUIET_POLL = Duration.ofSeconds(1);

  private static final class Held {
    final String id;
    final Runnable release;
    final Stopwatch sinceHeld = Stopwatch.started();
    final Stopwatch sinceEnded = new Stopwatch();
    final Stopwatch sinceFinalOutcome = new Stopwatch();
    boolean retried;

    Held(String id, Runnable release) {
      this.id = id;
      this.release = release;
    }
  }

  private final Journal production;
  private final Journal sandbox;
  private final Store store;
  private final Queue<Held> arrivals = new ConcurrentLinkedQueue<>();
  private final Map<String, Held> held = new LinkedHashMap<>();
  private final Stopwatch sinceActive = new Stopwatch();
  private final Stopwatch sinceRun = new Stopwatch();
  private final Stopwatch sinceOutcomes = new Stopwatch();
  private volatile boolean holding;
  private Instant holdingSince = Instant.EPOCH;
  private long lastBlock;
  private int rotation;

  CopyGate(Journal production, Journal sandbox, Store store) {
    this.production = production;
    this.sandbox = sandbox;
    this.store = store;
  }

  /** Any thread calls it, and it never blocks. The shadow's lane bounds how many there are. */
  void hold(String id, Runnable release) {
    arrivals.add(new Held(id, release));
  }

  boolean isDue() {
    return !arrivals.isEmpty()
        || (holding && (sinceActive.isUnder(GRACE) || !sinceRun.isUnder(QUIET_POLL)));
  }

  synchronized void run() {
    sinceRun.start();
    takeArrivals();
    try {
      release(
          held.values().stream().takeWhile(copy -> copy.sinceHeld.isOver(LONGEST_WAIT)).toList());
      List<Held> all = List.copyOf(held.values());
      // A live side works oldest first, mostly. One more batch in turn finds the exceptions.
      int from = 0;
      while (from < all.size() && releaseRecorded(batch(all, from))) {
        from += Journal.BATCH;
      }
      rotation = rotation + Journal.BATCH < all.size() ? rotation + Journal.BATCH : 0;
      if (rotation > from) {
        releaseRecorded(batch(all, rotation));
      }
      if (!held.isEmpty() && sinceOutcomes.lap(QUIET_POLL.dividedBy(2))) {
        readOutcomes();
        releaseUnrecorded();
      }
    } finally {
      holding = !held.isEmpty();
    }
  }

  synchronized void releaseAll() {
    takeArrivals();
    release(List.copyOf(held.values()));
  }

  private void takeArrivals() {
    if (held.isEmpty()) {
      holdingSince = store.clock().instant();
    }
    for (Held copy = arrivals.poll(); copy != null; copy = arrivals.poll()) {
      // A repeat of a held message goes with it.
      held.merge(
          copy.id,
          copy,
          (first, next) ->
              new Held(first.id, () -> Stream.of(first, next).forEach(each -> each.release.run())));
      sinceActive.start();
    }
  }

  private static List<Held> batch(List<Held> all, int from) {
    return all.subList(from, Math.min(all.size(), from + Journal.BATCH));
  }

  /** Returns whether it released any. */
  private boolean releaseRecorded(List<Held> copies) {
    Map<String, Journal.Progress> progress =
        sandbox.progress(copies.stream().map(copy -> copy.id).toList());
    List<Held> ready =
        copies.stream().filter(copy -> isFinished(copy, progress.get(copy.id))).toList();
    release(ready);
    return !ready.isEmpty();
  }

  /** Where a consumer does not tell the database how an attempt ended, its outcomes do. */
  private static boolean isFinished(Held copy, Journal.@Nullable Progress progress) {
    copy.sinceEnded.runWhile(progress == Journal.Progress.ENDED);
    return progress == Journal.Progress.FINISHED
        || (progress == Journal.Progress.ENDED
            && (copy.sinceFinalOutcome.isOver(copy.retried ? GRACE : Duration.ZERO)
                || (!copy.retried && copy.sinceEnded.isOver(GRACE))));
  }

  private void readOutcomes() {
    EvidenceTable evidence = store.evidence();
    EvidenceTable.Selection fresh =
        evidence.select(
            sandbox.route(),
            holdingSince.minus(Duration.ofMinutes(1)),
            store.clock().instant().plus(Duration.ofDays(1)),
            lastBlock);
    fresh.pages().forEach(page -> evidence.read(page).forEach(block -> block.forEach(this::note)));
    lastBlock = Math.max(lastBlock, fresh.lastId());
  }

  private void note(BlockEntry entry) {
    Held copy =
        entry.kind() == BlockEntry.Kind.OUTCOME && entry.side() != Side.SHADOW
            ? held.get(entry.text(BlockEntry.Text.ID))
            : null;
    if (copy != null) {
      copy.retried |= entry.result() == AttemptResult.RETRY;
      if (entry.result() != AttemptResult.RETRY) {
        copy.sinceFinalOutcome.runWhile(true);
      }
    }
  }

  /** A finished message that production has no recording of will not get one by waiting. */
  private void releaseUnrecorded() {
    List<Held> overdue =
        held.values().stream()
            .filter(copy -> copy.sinceFinalOutcome.isOver(GRACE))
            .limit(20L * Journal.BATCH)
            .toList();
    for (int from = 0; from < overdue.size(); from += Journal.BATCH) {
      List<Held> copies = batch(overdue, from);
      Map<String, Journal.Progress> progress =
          production.progress(copies.stream().map(copy -> copy.id).toList());
      release(
          copies.stream()
              .filter(
                  copy ->
                      progress.getOrDefault(copy.id, Journal.Progress.RETRYING)
                          == Journal.Progress.RETRYING)
              .toList());
    }
  }

  private void release(List<Held> copies) {
    for (Held copy : copies) {
      held.remove(copy.id);
      copy.release.run();
      sinceActive.start();
    }
  }
}
