package dev.turnout.comparator.join;

import dev.turnout.messages.Side;
import dev.turnout.store.blocks.BlockEntry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All ledger entries and outcomes of one message, by side. One instance is reused for all. */
public final class MessageHistory {
  private final SideHistory legacy = new SideHistory();
  private final SideHistory candidate = new SideHistory();
  private final SideHistory shadow = new SideHistory();
  private final SideHistory replay = new SideHistory();
  private List<BlockEntry> entries = List.of();
  private int jobType;

  public MessageHistory of(List<BlockEntry> all) {
    entries = all;
    legacy.clear();
    candidate.clear();
    shadow.clear();
    replay.clear();
    jobType = NameTable.NONE;
    BlockEntry lastReplay = null;
    for (BlockEntry entry : all) {
      if (entry.kind() == BlockEntry.Kind.ROUTED) {
        onSide(entry.side()).route(entry);
        jobType = jobType == NameTable.NONE ? entry.jobType() : jobType;
      } else if (entry.kind() == BlockEntry.Kind.REPLAYED) {
        lastReplay = entry;
      } else if (entry.kind() == BlockEntry.Kind.DEAD) {
        onSide(entry.side()).markDead();
      }
    }
    long firstRunEnds = Long.MAX_VALUE;
    if (lastReplay != null) {
      replay.route(lastReplay);
      firstRunEnds = firstRunEnds();
    }
    for (BlockEntry entry : all) {
      if (entry.kind() != BlockEntry.Kind.OUTCOME) {
        continue;
      }
      boolean onShadow = entry.side() == Side.SHADOW;
      if (!onShadow || before(entry, firstRunEnds)) {
        onSide(entry.side()).report(entry);
      }
      if (onShadow && lastReplay != null && !before(entry, lastReplay.time())) {
        replay.report(entry);
      }
      jobType = jobType == NameTable.NONE ? entry.jobType() : jobType;
    }
    // If the ledger has no job type, use legacy's, so that all sides count it under one type.
    BlockEntry legacyOutcome = legacy.last();
    if (legacyOutcome != null && legacyOutcome.jobType() != NameTable.NONE && !typedByLedger()) {
      jobType = legacyOutcome.jobType();
    }
    return this;
  }

  /** The time of the first replay that repeats a run. A copy that never ran is not repeated. */
  private long firstRunEnds() {
    List<BlockEntry> outcomes =
        entries.stream()
            .filter(e -> e.kind() == BlockEntry.Kind.OUTCOME && e.side() == Side.SHADOW)
            .toList();
    return entries.stream()
        .filter(entry -> entry.kind() == BlockEntry.Kind.REPLAYED)
        .mapToLong(BlockEntry::time)
        .filter(
            time ->
                shadow.routed() == null
                    || outcomes.stream().anyMatch(outcome -> before(outcome, time)))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  private boolean typedByLedger() {
    BlockEntry routed = legacy.routed();
    return routed != null && routed.jobType() != NameTable.NONE;
  }

  /** Some logs give whole seconds, so that an outcome can seem to precede its replay. */
  private static boolean before(BlockEntry outcome, long time) {
    return outcome.time() + (outcome.time() % 1000 == 0 ? 999 : 0) < time;
  }

  /** In the order in which they were stored. */
  public List<BlockEntry> entries() {
    return entries;
  }

  public SideHistory onSide(Side side) {
    return switch (side) {
      case LEGACY -> legacy;
      case CANDIDATE -> candidate;
      case SHADOW -> shadow;
    };
  }

  /** The live side that the shadow's run is compared with. */
  public Side mirroredSide() {
    BlockEntry copy = shadow.routed();
    boolean ofCandidate =
        candidate.isInvolved()
            && (!legacy.isInvolved() || (copy != null && copy.copiesCandidate()));
    return ofCandidate ? Side.CANDIDATE : Side.LEGACY;
  }

  /** The shadow's latest run, whether that is a replay or not. */
  public SideHistory latestShadow() {
    return replay.routed() == null ? shadow : replay;
  }

  /** The calls that the router answered in the shadow's first run, or in its latest replay. */
  public List<BlockEntry> callsOf(SideHistory run) {
    BlockEntry replayed = replay.routed();
    long from = run == replay && replayed != null ? replayed.time() : Long.MIN_VALUE;
    long to = run == replay || replayed == null ? Long.MAX_VALUE : firstRunEnds();
    return entries.stream()
        .filter(
            entry ->
                entry.kind() == BlockEntry.Kind.CALL && entry.time() >= from && entry.time() < to)
        .toList();
  }

  /** The latest replay. The shadow's own history holds only the message's first run. */
  public SideHistory replay() {
    return replay;
  }

  /** A number in {@link NameTable}. */
  public int jobType() {
    return jobType;
  }

  /** The message's own id, else the one that a queue gave it. */
  public @Nullable String id() {
    BlockEntry named = first(BlockEntry.Text.ID);
    if (named != null) {
      return named.text(BlockEntry.Text.ID);
    }
    BlockEntry routed = entries.get(0);
    return routed.kind() == BlockEntry.Kind.OUTCOME ? null : routed.text(BlockEntry.Text.OTHER_ID);
  }

  /** An entry that holds the message's key, from the ledger where possible. */
  public @Nullable BlockEntry keyed() {
    return first(BlockEntry.Text.KEY);
  }

  /** That side's trace id, else any other's. */
  public @Nullable String traceId(SideHistory preferred) {
    for (SideHistory onSide : List.of(preferred, legacy, candidate, shadow)) {
      BlockEntry last = onSide.last();
      if (last != null && last.has(BlockEntry.Text.OTHER_ID)) {
        return last.text(BlockEntry.Text.OTHER_ID);
      }
    }
    return null;
  }

  private @Nullable BlockEntry first(BlockEntry.Text text) {
    BlockEntry found = null;
    for (BlockEntry entry : entries) {
      if (entry.has(text)) {
        if (entry.kind() != BlockEntry.Kind.OUTCOME) {
          return entry;
        }
        found = found == null ? entry : found;
      }
    }
    return found;
  }
}
