package dev.turnout.comparator.tally;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.join.Leg;
import dev.turnout.comparator.join.Names;
import dev.turnout.comparator.join.Trail;
import dev.turnout.comparator.report.MessageRef;
import dev.turnout.comparator.report.NamedMessages;
import dev.turnout.store.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Counts messages, and keeps the earliest as examples for the report. */
final class Examples {
  private static final int KEPT = 20;

  private final Names names;
  private final List<MessageRef> earliest = new ArrayList<>();
  private long count;

  Examples(Names names) {
    this.names = names;
  }

  void add(Trail trail, Leg leg) {
    count++;
    Entry routed = leg.routed();
    long time = (routed == null ? requireNonNull(leg.last()) : routed).time();
    if (earliest.size() == KEPT) {
      if (time >= earliest.get(KEPT - 1).at().toEpochMilli()) {
        return;
      }
      earliest.remove(KEPT - 1);
    }
    earliest.add(
        new MessageRef(
            trail.id(), trail.traceId(leg), names.of(trail.jobType()), Instant.ofEpochMilli(time)));
    earliest.sort(Comparator.comparing(MessageRef::at));
  }

  NamedMessages result() {
    return new NamedMessages(count, List.copyOf(earliest));
  }
}
