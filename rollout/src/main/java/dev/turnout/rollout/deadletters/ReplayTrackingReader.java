package dev.turnout.rollout.deadletters;

import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.messages.Side;
import dev.turnout.store.tables.ReplayedTable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** For queues that cannot delete dead letters: lists removed ones in the store, and skips them. */
record ReplayTrackingReader(DeadLetterReader box, ReplayedTable replayed, String route, Side side)
    implements DeadLetterReader {
  @Override
  public long size() {
    return box.size();
  }

  @Override
  public @Nullable String costOfLooking() {
    return box.costOfLooking();
  }

  @Override
  public List<DeadLetter> next() {
    for (List<DeadLetter> page = box.next(); !page.isEmpty(); page = box.next()) {
      Set<String> gone = replayed.among(route, side, names(page));
      List<DeadLetter> left = page.stream().filter(letter -> !gone.contains(name(letter))).toList();
      if (!left.isEmpty()) {
        return left;
      }
    }
    return List.of();
  }

  @Override
  public void remove(List<DeadLetter> letters) {
    replayed.add(route, side, names(letters));
  }

  private static List<String> names(List<DeadLetter> letters) {
    return letters.stream().map(ReplayTrackingReader::name).toList();
  }

  /** Includes the time, since a recreated topic uses the same offsets again. */
  private static String name(DeadLetter letter) {
    return letter.id() + " " + letter.failedAt();
  }

  @Override
  public void close() {
    box.close();
  }
}
