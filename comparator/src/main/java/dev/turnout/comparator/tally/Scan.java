package dev.turnout.comparator.tally;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.evidence.Activity;
import dev.turnout.comparator.evidence.ResultReader;
import dev.turnout.comparator.evidence.Span;
import dev.turnout.comparator.join.Join;
import dev.turnout.comparator.join.Names;
import dev.turnout.comparator.join.Renamer;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.BlockReader;
import dev.turnout.store.Entry;
import dev.turnout.store.Evidence;
import dev.turnout.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.DoubleConsumer;
import java.util.stream.Stream;

/** Reads a period's blocks once. It counts what needs no join, and passes the rest to the join. */
final class Scan {
  /** Earlier evidence is read too, to recognise outcomes of messages routed before the period. */
  static final Duration LOOK_BACK = Duration.ofHours(1);

  static final Instant FOREVER = Instant.ofEpochMilli(Long.MAX_VALUE);

  final Names names;
  final ResultReader reader;
  final Activity activity;
  final NamelessReclaims reclaims = new NamelessReclaims();
  final Evidence.Selection selection;
  long firstTime = Long.MAX_VALUE;

  private final Store store;
  private final Span span;
  private final long matureBefore;
  private final boolean showValues;
  private final Renamer renamer;
  private final Map<Side, SideCounts> sides = new EnumMap<>(Side.class);

  Scan(Store store, RouteConfig route, Span span, boolean showValues) {
    this.store = store;
    this.span = span;
    this.showValues = showValues;
    matureBefore = span.now() - route.abort().maturity().toMillis();
    renamer = new Renamer(route.jobTypes());
    names = renamer.names();
    reader = new ResultReader(route, names);
    activity = new Activity(route, names, reader, span, false);
    // Register these first, so that a job type with its own limits never counts as "(other)".
    route.abort().jobs().keySet().forEach(names::jobType);
    Instant from = Instant.ofEpochMilli(span.from()).minus(LOOK_BACK);
    selection = store.evidence().select(route.name(), from, FOREVER, 0);
    Stream.of(Side.values()).forEach(side -> sides.put(side, new SideCounts()));
  }

  void into(Join join, DoubleConsumer progress) {
    long total = selection.bytes();
    long done = 0;
    for (Evidence.Page page : selection.pages()) {
      for (BlockReader block : store.evidence().read(page)) {
        renamer.forEach(block, block.writtenAt(), entry -> take(entry, join));
      }
      done += page.bytes();
      progress.accept((double) done / total);
    }
  }

  SideCounts of(Side side) {
    return requireNonNull(sides.get(side));
  }

  boolean mature(long routedAt) {
    return routedAt <= matureBefore;
  }

  private void take(Entry entry, Join join) {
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
        if (entry.kind() == Entry.Kind.DEAD && entry.has(Entry.Text.ID)) {
          join.add(entry);
        }
        // An unreadable line has no time, so one that was read later may belong to the period.
        if (inside
            || (entry.kind() == Entry.Kind.BAD_LINES && entry.suspect() && time >= span.from())) {
          count(entry, side);
        }
      }
    }
  }

  private void routed(Entry entry, Join join, boolean inside) {
    if (reader.reclaimed(entry) && !entry.has(Entry.Text.ID)) {
      reclaims.add(entry);
    }
    if (Join.identifies(entry)) {
      join.add(entry);
    } else if (inside && entry.kind() == Entry.Kind.ROUTED) {
      of(entry.side()).untracked++;
    }
  }

  private void count(Entry entry, SideCounts side) {
    if (entry.kind() == Entry.Kind.DEAD) {
      side.deadLetters.merge(entry.jobType(), 1L, Long::sum);
    } else if (entry.kind() == Entry.Kind.SKIPPED) {
      side.skipped.merge(names.of(entry.label()), entry.count(), Long::sum);
    } else {
      side.badLines(entry, names.of(entry.label()), showValues);
    }
  }
}
