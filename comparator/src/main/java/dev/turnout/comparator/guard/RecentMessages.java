package dev.turnout.comparator.guard;

import dev.turnout.comparator.join.MessageJoin;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockEntry.Text;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Brings each recent message's entries together as they arrive, in either order. As in a report, an
 * outcome joins on the message's own id, else on the one that its destination gave it.
 */
final class RecentMessages {
  private final MessageSampling sample;
  private final List<TrackedMessage> messages = new ArrayList<>();
  private final Map<Long, TrackedMessage> byName = new HashMap<>();
  private long bytes;

  RecentMessages(MessageSampling sample) {
    this.sample = sample;
  }

  /** Adds a ledger entry, which must have an id: see {@link MessageJoin#identifies}. */
  void routed(BlockEntry entry, long arrivedAt) {
    boolean own = entry.has(Text.ID);
    boolean copy = !own && entry.hasOriginalId();
    long hash = copy ? entry.originalIdHash() : entry.hash(own ? Text.ID : Text.OTHER_ID);
    Side original = entry.copiesCandidate() ? Side.CANDIDATE : Side.LEGACY;
    long identity = own ? hash : MessageJoin.onSide(hash, copy ? original : entry.side());
    TrackedMessage tracked = byName.get(identity);
    if (tracked == null || !tracked.routed) {
      tracked =
          start(
              hash,
              true,
              MessageSampling.stratum(
                  entry.side() == Side.SHADOW ? original : entry.side(), entry.jobType()));
      if (tracked == null) {
        return;
      }
    }
    add(tracked, entry, arrivedAt);
    name(tracked, identity);
    if (own) {
      adopt(tracked, MessageJoin.onSide(hash, entry.side()));
    }
    if (entry.has(Text.OTHER_ID) && tracked.summary == null) {
      name(tracked, MessageJoin.onSide(entry.hash(Text.OTHER_ID), entry.side()));
    }
  }

  void dead(BlockEntry entry, long arrivedAt) {
    if (entry.has(Text.ID)) {
      reported(entry, arrivedAt, false);
    }
  }

  /** Returns whether the outcome was kept. With {@code alone}, it needs no ledger entry. */
  boolean reported(BlockEntry outcome, long arrivedAt, boolean alone) {
    long hash = outcome.has(Text.ID) ? outcome.hash(Text.ID) : outcome.fingerprint();
    long name = MessageJoin.onSide(hash, outcome.side());
    TrackedMessage tracked = byName.get(hash);
    tracked = tracked == null ? byName.get(name) : tracked;
    if (tracked == null) {
      tracked =
          alone
              ? start(hash, false, MessageSampling.stratum(outcome.side(), outcome.jobType()))
              : null;
      if (tracked == null) {
        return false;
      }
      name(tracked, name);
    }
    add(tracked, outcome, arrivedAt);
    return true;
  }

  private @Nullable TrackedMessage start(long hash, boolean routed, int stratum) {
    int level = Long.numberOfLeadingZeros(hash);
    if (level < sample.power(stratum)) {
      return null;
    }
    TrackedMessage tracked = new TrackedMessage(level, routed, stratum, sample.power(stratum));
    messages.add(tracked);
    bytes += tracked.size();
    sample.admit(stratum, tracked.size());
    return tracked;
  }

  private void add(TrackedMessage tracked, BlockEntry entry, long arrivedAt) {
    int before = tracked.size();
    tracked.add(entry, arrivedAt);
    bytes += tracked.size() - before;
    sample.admit(tracked.stratum, tracked.size() - before);
  }

  private void name(TrackedMessage tracked, long name) {
    adopt(tracked, name);
    if (byName.put(name, tracked) != tracked) {
      tracked.names = Arrays.copyOf(tracked.names, tracked.names.length + 1);
      tracked.names[tracked.names.length - 1] = name;
    }
  }

  /** Merges in the outcomes that arrived before the message's ledger entry. */
  private void adopt(TrackedMessage tracked, long name) {
    TrackedMessage early = byName.get(name);
    if (early != null && !early.routed && early != tracked) {
      early.entries().forEach(outcome -> add(tracked, outcome, early.touchedAt));
      drop(early);
    }
  }

  void drop(TrackedMessage tracked) {
    tracked.dropped = true;
    bytes -= tracked.size();
    for (long name : tracked.names) {
      byName.remove(name, tracked);
    }
  }

  /** In the order of the ledger. The caller may {@link #drop} messages while iterating. */
  List<TrackedMessage> all() {
    messages.removeIf(tracked -> tracked.dropped);
    return messages;
  }

  long bytes() {
    return bytes;
  }

  int largestStratum() {
    Map<Integer, Long> sizes =
        all().stream()
            .collect(
                Collectors.groupingBy(
                    tracked -> tracked.stratum, Collectors.summingLong(TrackedMessage::size)));
    return Collections.max(sizes.entrySet(), Map.Entry.comparingByValue()).getKey();
  }

  void write(DataOutput out) throws IOException {
    out.writeInt(all().size());
    for (TrackedMessage tracked : messages) {
      tracked.write(out);
    }
  }

  void read(DataInput in) throws IOException {
    for (int left = in.readInt(); left > 0; left--) {
      TrackedMessage tracked = TrackedMessage.read(in);
      messages.add(tracked);
      bytes += tracked.size();
      LongStream.of(tracked.names).forEach(name -> byName.put(name, tracked));
    }
  }
}
