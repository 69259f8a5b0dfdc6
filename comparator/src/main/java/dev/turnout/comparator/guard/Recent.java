package dev.turnout.comparator.guard;

import dev.turnout.comparator.join.Join;
import dev.turnout.messages.Side;
import dev.turnout.store.Entry;
import dev.turnout.store.Entry.Text;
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
final class Recent {
  private final Sampling sample;
  private final List<Held> messages = new ArrayList<>();
  private final Map<Long, Held> byName = new HashMap<>();
  private long bytes;

  Recent(Sampling sample) {
    this.sample = sample;
  }

  /** Adds a ledger entry, which must have an id: see {@link Join#identifies}. */
  void routed(Entry entry, long arrivedAt) {
    boolean own = entry.has(Text.ID);
    boolean copy = !own && entry.hasOriginalId();
    long hash = copy ? entry.originalIdHash() : entry.hash(own ? Text.ID : Text.OTHER_ID);
    Side original = entry.copiesCandidate() ? Side.CANDIDATE : Side.LEGACY;
    long identity = own ? hash : Join.onSide(hash, copy ? original : entry.side());
    Held held = byName.get(identity);
    if (held == null || !held.routed) {
      held =
          start(
              hash,
              true,
              Sampling.stratum(
                  entry.side() == Side.SHADOW ? original : entry.side(), entry.jobType()));
      if (held == null) {
        return;
      }
    }
    add(held, entry, arrivedAt);
    name(held, identity);
    if (own) {
      adopt(held, Join.onSide(hash, entry.side()));
    }
    if (entry.has(Text.OTHER_ID) && held.summary == null) {
      name(held, Join.onSide(entry.hash(Text.OTHER_ID), entry.side()));
    }
  }

  void dead(Entry entry, long arrivedAt) {
    if (entry.has(Text.ID)) {
      reported(entry, arrivedAt, false);
    }
  }

  /** Returns whether the outcome was kept. With {@code alone}, it needs no ledger entry. */
  boolean reported(Entry outcome, long arrivedAt, boolean alone) {
    long hash = outcome.has(Text.ID) ? outcome.hash(Text.ID) : outcome.fingerprint();
    long name = Join.onSide(hash, outcome.side());
    Held held = byName.get(hash);
    held = held == null ? byName.get(name) : held;
    if (held == null) {
      held = alone ? start(hash, false, Sampling.stratum(outcome.side(), outcome.jobType())) : null;
      if (held == null) {
        return false;
      }
      name(held, name);
    }
    add(held, outcome, arrivedAt);
    return true;
  }

  private @Nullable Held start(long hash, boolean routed, int stratum) {
    int level = Long.numberOfLeadingZeros(hash);
    if (level < sample.power(stratum)) {
      return null;
    }
    Held held = new Held(level, routed, stratum, sample.power(stratum));
    messages.add(held);
    bytes += held.size();
    sample.admit(stratum, held.size());
    return held;
  }

  private void add(Held held, Entry entry, long arrivedAt) {
    int before = held.size();
    held.add(entry, arrivedAt);
    bytes += held.size() - before;
    sample.admit(held.stratum, held.size() - before);
  }

  private void name(Held held, long name) {
    adopt(held, name);
    if (byName.put(name, held) != held) {
      held.names = Arrays.copyOf(held.names, held.names.length + 1);
      held.names[held.names.length - 1] = name;
    }
  }

  /** Merges in the outcomes that arrived before the message's ledger entry. */
  private void adopt(Held held, long name) {
    Held early = byName.get(name);
    if (early != null && !early.routed && early != held) {
      early.entries().forEach(outcome -> add(held, outcome, early.touchedAt));
      drop(early);
    }
  }

  void drop(Held held) {
    held.dropped = true;
    bytes -= held.size();
    for (long name : held.names) {
      byName.remove(name, held);
    }
  }

  /** In the order of the ledger. The caller may {@link #drop} messages while iterating. */
  List<Held> all() {
    messages.removeIf(held -> held.dropped);
    return messages;
  }

  long bytes() {
    return bytes;
  }

  int largestStratum() {
    Map<Integer, Long> sizes =
        all().stream()
            .collect(
                Collectors.groupingBy(held -> held.stratum, Collectors.summingLong(Held::size)));
    return Collections.max(sizes.entrySet(), Map.Entry.comparingByValue()).getKey();
  }

  void write(DataOutput out) throws IOException {
    out.writeInt(all().size());
    for (Held held : messages) {
      held.write(out);
    }
  }

  void read(DataInput in) throws IOException {
    for (int left = in.readInt(); left > 0; left--) {
      Held held = Held.read(in);
      messages.add(held);
      bytes += held.size();
      LongStream.of(held.names).forEach(name -> byName.put(name, held));
    }
  }
}
