package dev.turnout.comparator.tally;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.join.MessageHistory;
import dev.turnout.comparator.join.NameTable;
import dev.turnout.comparator.join.SideHistory;
import dev.turnout.comparator.report.MessageRef;
import dev.turnout.comparator.report.NamedMessages;
import dev.turnout.store.blocks.BlockEntry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Counts messages, and keeps the earliest as examples for the report. */
final class MessageExamples {
  private static final int KEPT = 20;

  private final NameTable names;
  private final List<MessageRef> earliest = new ArrayList<>();
  private long count;

  MessageExamples(NameTable names) {
    this.names = names;
  }

  void add(MessageHistory history, SideHistory onSide) {
    count++;
    BlockEntry routed = onSide.routed();
    long time = (routed == null ? requireNonNull(onSide.last()) : routed).time();
    if (earliest.size() == KEPT) {
      if (time >= earliest.get(KEPT - 1).at().toEpochMilli()) {
        return;
      }
      earliest.remove(KEPT - 1);
    }
    earliest.add(
        new MessageRef(
            history.id(),
            history.traceId(onSide),
            names.of(history.jobType()),
            Instant.ofEpochMilli(time)));
    earliest.sort(Comparator.comparing(MessageRef::at));
  }

  NamedMessages result() {
    return new NamedMessages(count, List.copyOf(earliest));
  }
}
