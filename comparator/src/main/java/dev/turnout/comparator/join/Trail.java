package dev.turnout.comparator.join;

import dev.turnout.messages.Side;
import dev.turnout.store.Entry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All ledger entries and outcomes of one message, by side. One instance is reused for all. */
public final class Trail {
  private final Leg legacy = new Leg();
  private final Leg candidate = new Leg();
  private final Leg shadow = new Leg();
  private final Leg replay = new Leg();
  private List<Entry> entries = List.of();
  private int jobType;

  public Trail of(List<Entry> all) {
    entries = all;
    legacy.clear();
    candidate.clear();
    shadow.clear();
    replay.clear();
    jobType = Names.NONE;
    Entry lastReplay = null;
    for (Entry entry : all) {
      if (entry.kind() == Entry.Kind.ROUTED) {
        leg(entry.side()).route(entry);
        jobType = jobType == Names.NONE ? entry.jobType() : jobType;
      } else if (entry.kind() == Entry.Kind.REPLAYED) {
        lastReplay = entry;
      } else if (entry.kind() == Entry.Kind.DEAD) {
        leg(entry.side()).bury();
      }
    }
    long firstRunEnds = Long.MAX_VALUE;
    if (lastReplay != null) {
      replay.route(lastReplay);
      firstRunEnds = firstRunEnds();
    }
    for (Entry entry : all) {
      if (entry.kind() != Entry.Kind.OUTCOME) {
        continue;
      }
      boolean onShadow = entry.side() == Side.SHADOW;
      if (!onShadow || before(entry, firstRunEnds)) {
        leg(entry.side()).report(entry);
      }
      if (onShadow && lastReplay != null && !before(entry, lastReplay.time())) {
        replay.report(entry);
      }
      jobType = jobType == Names.NONE ? entry.jobType() : jobType;
    }
    // If the ledger has no job type, use legacy's, so that all sides count it under one type.
    Entry legacyOutcome = legacy.last();
    if (legacyOutcome != null && legacyOutcome.jobType() != Names.NONE && !typedByLedger()) {
      jobType = legacyOutcome.jobType();
    }
    return this;
  }

  /** The time of the first replay that repeats a run. A copy that never ran is not repeated. */
  private long firstRunEnds() {
    List<Entry> outcomes =
        entries.stream()
            .filter(e -> e.kind() == Entry.Kind.OUTCOME && e.side() == Side.SHADOW)
            .toList();
    return entries.stream()
        .filter(entry -> entry.kind() == Entry.Kind.REPLAYED)
        .mapToLong(Entry::time)
        .filter(
            time ->
                shadow.routed() == null
                    || outcomes.stream().anyMatch(outcome -> before(outcome, time)))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  private boolean typedByLedger() {
    Entry routed = legacy.routed();
    return routed != null && routed.jobType() != Names.NONE;
  }

  /** Some logs give whole seconds, so that an outcome can seem to precede its replay. */
  private static boolean before(Entry outcome, long time) {
    return outcome.time() + (outcome.time() % 1000 == 0 ? 999 : 0) < time;
  }

  /** In the order in which they were stored. */
  public List<Entry> entries() {
    return entries;
  }

  public Leg leg(Side side) {
    return switch (side) {
      case LEGACY -> legacy;
      case CANDIDATE -> candidate;
      case SHADOW -> shadow;
    };
  }

  /** The live side that the shadow's run is compared with. */
  public Side mirroredSide() {
    Entry copy = shadow.routed();
    boolean ofCandidate =
        candidate.isInvolved()
            && (!legacy.isInvolved() || (copy != null && copy.copiesCandidate()));
    return ofCandidate ? Side.CANDIDATE : Side.LEGACY;
  }

  /** The shadow's latest run, whether that is a replay or not. */
  public Leg latestShadow() {
    return replay.routed() == null ? shadow : replay;
  }

  /** The latest replay. The shadow's own history holds only the message's first run. */
  public Leg replay() {
    return replay;
  }

  /** A number in {@link Names}. */
  public int jobType() {
    return jobType;
  }

  /** The message's own id, else the one that a queue gave it. */
  public @Nullable String id() {
    Entry named = first(Entry.Text.ID);
    if (named != null) {
      return named.text(Entry.Text.ID);
    }
    Entry routed = entries.get(0);
    return routed.kind() == Entry.Kind.OUTCOME ? null : routed.text(Entry.Text.OTHER_ID);
  }

  /** An entry that holds the message's key, from the ledger where possible. */
  public @Nullable Entry keyed() {
    return first(Entry.Text.KEY);
  }

  /** That side's trace id, else any other's. */
  public @Nullable String traceId(Leg preferred) {
    for (Leg leg : List.of(preferred, legacy, candidate, shadow)) {
      Entry last = leg.last();
      if (last != null && last.has(Entry.Text.OTHER_ID)) {
        return last.text(Entry.Text.OTHER_ID);
      }
    }
    return null;
  }

  private @Nullable Entry first(Entry.Text text) {
    Entry found = null;
    for (Entry entry : entries) {
      if (entry.has(text)) {
        if (entry.kind() != Entry.Kind.OUTCOME) {
          return entry;
        }
        found = found == null ? entry : found;
      }
    }
    return found;
  }
}
