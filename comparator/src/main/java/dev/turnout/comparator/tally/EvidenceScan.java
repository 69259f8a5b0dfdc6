package dev.turnout.comparator.tally;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.evidence.RouteActivity;
import dev.turnout.comparator.evidence.summary.ResultReader;
import dev.turnout.comparator.join.MessageIds;
import dev.turnout.comparator.join.MessageJoin;
import dev.turnout.comparator.join.NameTable;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.tables.EvidenceTable;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.DoubleConsumer;
import java.util.stream.Stream;

/** Reads a period's blocks once. It counts what needs no join, and passes the rest to the join. */
public final class EvidenceScan {
  /** Earlier evidence is read too, to recognise outcomes of messages routed before the period. */
  public static final Duration LOOK_BACK = Duration.ofHours(1);

  public static final Instant FOREVER = Instant.ofEpochMilli(Long.MAX_VALUE);

  final NameTable names;
  public final ResultReader reader;
  final RouteActivity activity;
  final ReclaimsWithoutId reclaims = new ReclaimsWithoutId();
  public final EvidenceTable.Selection selection;
  long firstTime = Long.MAX_VALUE;

  private final Store store;
  private final EvidenceSpan span;
  private final long matureBefore;
  private final boolean showValues;

  private final Map<Side, SideCounts> sides = new EnumMap<>(Side.class);

  EvidenceScan(Store store, RouteConfig route, EvidenceSpan span, boolean showValues) {
    this.store = store;
    this.span = span;
    this.showValues = showValues;
    matureBefore = span.now() - route.abort().maturity().toMillis();
    names = new NameTable(route.jobTypes());
    reader = new ResultReader(route, names);
    activity = new RouteActivity(route, names, reader, span, false);
    // Register these first, so that a job type with its own limits never counts as "(other)".
    route.abort().jobs().keySet().forEach(names::jobType);
    Instant from = Instant.ofEpochMilli(span.from()).minus(LOOK_BACK);
    selection = store.evidence().select(route.name(), from, FOREVER, 0);
    Stream.of(Side.values()).forEach(side -> sides.put(side, new SideCounts()));
  }

  void into(MessageJoin join, DoubleConsumer progress) {
    names.forEach(store.evidence(), selection, entry -> take(entry, join), progress);
  }

  /** Whether the ledger counted messages of the period without recording them. */
  public boolean wasSampled() {
    return sides.values().stream().anyMatch(side -> side.sampledOut > 0);
  }

  SideCounts of(Side side) {
    return requireNonNull(sides.get(side));
  }

  boolean mature(long routedAt) {
    return routedAt <= matureBefore;
  }

  private void take(BlockEntry entry, MessageJoin join) {
    long time = entry.time();
    boolean inside = span.contains(time);
    firstTime = inside ? Math.min(firstTime, time) : firstTime;
    activity.add(entry);
    boolean joined = MessageIds.isJoined(entry);
    if (joined) {
      join.add(entry);
    }
    if (reader.reclaimed(entry) && isSend(entry) && !entry.has(BlockEntry.Text.ID)) {
      reclaims.add(entry);
    }
    // An unreadable line has no time, so one that was read later may belong to the period.
    if (inside
        || (entry.kind() == BlockEntry.Kind.BAD_LINES && entry.suspect() && time >= span.from())) {
      count(entry, joined);
    }
  }

  private static boolean isSend(BlockEntry entry) {
    return entry.kind() == BlockEntry.Kind.ROUTED || entry.kind() == BlockEntry.Kind.REPLAYED;
  }

  private void count(BlockEntry entry, boolean joined) {
    SideCounts side = of(entry.side());
    switch (entry.kind()) {
      case ROUTED -> side.untracked += joined ? 0 : 1;
      case UNTRACKED -> {
        side.untracked += entry.count();
        side.sampledOut += entry.count();
      }
      case DEAD -> side.deadLetters.merge(entry.jobType(), 1L, Long::sum);
      case SKIPPED -> side.skipped.merge(names.of(entry.label()), entry.count(), Long::sum);
      case BAD_LINES -> side.badLines(entry, names.of(entry.label()), showValues);
      case OUTCOME, REPLAYED, CALL -> {}
    }
  }
}
