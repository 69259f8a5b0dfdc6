package dev.turnout.comparator.guard;

import dev.turnout.comparator.join.MessageIds;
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

/** Brings each recent message's entries together as they arrive, by {@link MessageIds}. */
final class RecentMessages {
  final MessageSampling sample = new MessageSampling();
  private final List<TrackedMessage> messages = new ArrayList<>();
  private final Map<Long, TrackedMessage> byName = new HashMap<>();
  private long bytes;

  /** Adds a ledger entry, which must have an id: see {@link MessageIds#isJoined}. */
  void routed(BlockEntry entry, long arrivedAt) {
    long identity = MessageIds.primary(entry);
    TrackedMessage tracked = byName.get(identity);
    if (tracked == null || !tracked.routed) {
      Side live = entry.side() == Side.SHADOW ? MessageIds.originalSide(entry) : entry.side();
      tracked = start(entry, true, live);
      if (tracked == null) {
        return;
      }
    }
    add(tracked, entry, arrivedAt);
    name(tracked, identity);
    if (entry.has(Text.ID)) {
      adopt(tracked, MessageIds.reportedAs(entry));
    }
    if (entry.has(Text.OTHER_ID) && tracked.summary == null) {
      name(tracked, MessageIds.deliveredAs(entry));
    }
  }

  /** Returns whether it kept the outcome or dead letter. {@code alone} lets it start a message. */
  boolean reported(BlockEntry outcome, long arrivedAt, boolean alone) {
    TrackedMessage tracked = byName.get(MessageIds.primary(outcome));
    tracked = tracked == null ? byName.get(MessageIds.reportedAs(outcome)) : tracked;
    if (tracked == null) {
      tracked = alone ? start(outcome, false, outcome.side()) : null;
      if (tracked == null) {
        return false;
      }
      name(tracked, MessageIds.reportedAs(outcome));
    }
    add(tracked, outcome, arrivedAt);
    return true;
  }

  private @Nullable TrackedMessage start(BlockEntry entry, boolean routed, Side side) {
    int stratum = MessageSampling.stratum(side, entry.jobType());
    int level = Long.numberOfLeadingZeros(MessageIds.samplingHash(entry));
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
