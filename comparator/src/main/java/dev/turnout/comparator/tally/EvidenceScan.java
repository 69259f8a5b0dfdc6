package dev.turnout.comparator.tally;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.evidence.RouteActivity;
import dev.turnout.comparator.evidence.summary.ResultReader;
import dev.turnout.comparator.join.MessageJoin;
import dev.turnout.comparator.join.NameMapper;
import dev.turnout.comparator.join.NameTable;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockReader;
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
  private final NameMapper nameMapper;
  private final Map<Side, SideCounts> sides = new EnumMap<>(Side.class);

  EvidenceScan(Store store, RouteConfig route, EvidenceSpan span, boolean showValues) {
    this.store = store;
    this.span = span;
    this.showValues = showValues;
    matureBefore = span.now() - route.abort().maturity().toMillis();
    nameMapper = new NameMapper(route.jobTypes());
    names = nameMapper.names();
    reader = new ResultReader(route, names);
    activity = new RouteActivity(route, names, reader, span, false);
    // Register these first, so that a job type with its own limits never counts as "(other)".
    route.abort().jobs().keySet().forEach(names::jobType);
    Instant from = Instant.ofEpochMilli(span.from()).minus(LOOK_BACK);
    selection = store.evidence().select(route.name(), from, FOREVER, 0);
    Stream.of(Side.values()).forEach(side -> sides.put(side, new SideCounts()));
  }

  void into(MessageJoin join, DoubleConsumer progress) {
    long total = selection.bytes();
    long done = 0;
    for (EvidenceTable.Page page : selection.pages()) {
      for (BlockReader block : store.evidence().read(page)) {
        nameMapper.forEach(block, block.writtenAt(), entry -> take(entry, join));
      }
      done += page.bytes();
      progress.accept((double) done / total);
    }
  }

  public SideCounts of(Side side) {
    return requireNonNull(sides.get(side));
  }

  boolean mature(long routedAt) {
    return routedAt <= matureBefore;
  }

  private void take(BlockEntry entry, MessageJoin join) {
    long time = entry.time();
    boolean inside = span.contains(time);
    SideCounts side = of(entry.side());
    firstTime = inside ? Math.min(firstTime, time) : firstTime;
    activity.add(entry);
    switch (entry.kind()) {
      case OUTCOME -> join.add(entry);
      case ROUTED, REPLAYED -> routed(entry, join, inside);
      case UNTRACKED -> {
        side.untracked += inside ? entry.count() : 0;
        side.sampledOut += inside ? entry.count() : 0;
      }
      case DEAD, SKIPPED, BAD_LINES -> {
        if (entry.kind() == BlockEntry.Kind.DEAD && entry.has(BlockEntry.Text.ID)) {
          join.add(entry);
        }
        // An unreadable line has no time, so one that was read later may belong to the period.
        if (inside
            || (entry.kind() == BlockEntry.Kind.BAD_LINES
                && entry.suspect()
                && time >= span.from())) {
          count(entry, side);
        }
      }
    }
  }

  private void routed(BlockEntry entry, MessageJoin join, boolean inside) {
    if (reader.reclaimed(entry) && !entry.has(BlockEntry.Text.ID)) {
      reclaims.add(entry);
    }
    if (MessageJoin.identifies(entry)) {
      join.add(entry);
    } else if (inside && entry.kind() == BlockEntry.Kind.ROUTED) {
      of(entry.side()).untracked++;
    }
  }

  private void count(BlockEntry entry, SideCounts side) {
    if (entry.kind() == BlockEntry.Kind.DEAD) {
      side.deadLetters.merge(entry.jobType(), 1L, Long::sum);
    } else if (entry.kind() == BlockEntry.Kind.SKIPPED) {
      side.skipped.merge(names.of(entry.label()), entry.count(), Long::sum);
    } else {
      side.badLines(entry, names.of(entry.label()), showValues);
    }
  }
}
