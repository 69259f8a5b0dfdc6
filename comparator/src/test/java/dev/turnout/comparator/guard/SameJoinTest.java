package dev.turnout.comparator.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.join.MessageJoin;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockReader;
import dev.turnout.store.blocks.BlockWriter;
import dev.turnout.store.blocks.ReportedOutcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The guard and reports must agree on which entries make a message, in any order of arrival. */
class SameJoinTest {
  private record Written(long number, Consumer<BlockWriter> write) {}

  /** Each entry's time is its number, by which it is recognised after the join. */
  private final List<Written> written = new ArrayList<>();

  private long routed(Side side, String id, String givenId, String originalId) {
    long number = written.size();
    RoutedMessage routed =
        new RoutedMessage(
            new Job("paid", id, 1, "key", null), side, Reason.BUCKET, givenId, originalId);
    written.add(
        new Written(number, blocks -> blocks.message(BlockEntry.Kind.ROUTED, number, routed)));
    return number;
  }

  private long reported(Side side, String id) {
    long number = written.size();
    byte[] none = {};
    ReportedOutcome outcome =
        new ReportedOutcome(
            AttemptResult.SUCCESS,
            number,
            true,
            number,
            id,
            null,
            0,
            null,
            null,
            null,
            new float[0],
            none,
            none,
            null,
            new byte[0]);
    written.add(new Written(number, blocks -> blocks.outcome(side, outcome)));
    return number;
  }

  @Test
  void bothJoinsFindTheSameMessagesInShuffledEntries() {
    Set<Set<Long>> messages =
        Set.of(
            // By its own id, with two attempts on one side.
            Set.of(
                routed(Side.LEGACY, "a", null, null),
                routed(Side.SHADOW, "a", null, null),
                reported(Side.LEGACY, "a"),
                reported(Side.LEGACY, "a"),
                reported(Side.SHADOW, "a")),
            // By its own id on one side, and by the queue's on the other.
            Set.of(
                routed(Side.LEGACY, "b", "1", null),
                routed(Side.SHADOW, "b", "2", "1"),
                reported(Side.LEGACY, "b"),
                reported(Side.SHADOW, "2")),
            // With no id of its own, and with ids that other queues have given out too.
            Set.of(
                routed(Side.LEGACY, null, "2", null),
                routed(Side.SHADOW, null, "3", "2"),
                reported(Side.LEGACY, "2"),
                reported(Side.SHADOW, "3")),
            Set.of(routed(Side.CANDIDATE, null, "2", null), reported(Side.CANDIDATE, "2")),
            // Never reported, never routed, and nameless.
            Set.of(routed(Side.CANDIDATE, "c", null, null)),
            Set.of(reported(Side.CANDIDATE, "d")),
            Set.of(reported(Side.LEGACY, null)),
            Set.of(reported(Side.LEGACY, null)));

    for (int seed = 0; seed < 200; seed++) {
      Collections.shuffle(written, new Random(seed));
      BlockWriter blocks = new BlockWriter();
      written.forEach(entry -> entry.write().accept(blocks));
      BlockReader block = new BlockReader(blocks.drain().get(0).data(), 0);

      assertThat(joinedByAReport(block))
          .as("a report, seed %d", seed)
          .containsExactlyInAnyOrderElementsOf(messages);
      assertThat(joinedByTheGuard(block))
          .as("the guard, seed %d", seed)
          .containsExactlyInAnyOrderElementsOf(messages);
    }
  }

  private static List<Set<Long>> joinedByAReport(BlockReader block) {
    List<Set<Long>> messages = new ArrayList<>();
    try (MessageJoin join = new MessageJoin(0)) {
      block.forEach(join::add);
      join.drain(history -> messages.add(numbers(history.entries())), part -> {});
    }
    return messages;
  }

  private static List<Set<Long>> joinedByTheGuard(BlockReader block) {
    RecentMessages recent = new RecentMessages();
    block.forEach(
        entry -> {
          if (entry.kind() == BlockEntry.Kind.OUTCOME) {
            recent.reported(entry, 0, true);
          } else {
            recent.routed(entry, 0);
          }
        });
    return recent.all().stream().map(tracked -> numbers(tracked.entries())).toList();
  }

  private static Set<Long> numbers(List<BlockEntry> entries) {
    return entries.stream().map(BlockEntry::time).collect(Collectors.toSet());
  }
}
