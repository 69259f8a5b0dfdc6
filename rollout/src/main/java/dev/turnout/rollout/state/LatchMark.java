package dev.turnout.rollout.state;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The value that the broker stores for a route's latch. A resume names the latches that it clears,
 * so a router can tell a latch that was resumed from one that the broker has lost or never had.
 *
 * @param held whether the first latch is in force; otherwise all of them are cleared
 * @param latches the ids of the last few, newest first
 */
public record LatchMark(boolean held, List<String> latches) {
  public static final LatchMark NONE = new LatchMark(false, List.of());

  private static final String HELD = "held";
  private static final String RESUMED = "resumed";
  private static final int MOST_LATCHES = 4;

  static LatchMark parse(@Nullable String text) {
    List<String> words = text == null ? List.of() : List.of(text.split("\\.", -1));
    return words.size() < 2
        ? NONE
        : new LatchMark(!words.get(0).equals(RESUMED), words.subList(1, words.size()));
  }

  String text() {
    return (held ? HELD : RESUMED) + "." + String.join(".", latches);
  }

  public LatchMark holding(Latch latch) {
    return new LatchMark(
        true,
        Stream.concat(Stream.of(latch.id()), latches.stream())
            .distinct()
            .limit(MOST_LATCHES)
            .toList());
  }

  /** The mark that a resume writes: it clears this mark's latches and the store's. */
  public LatchMark resuming(@Nullable Latch stored) {
    return new LatchMark(false, stored == null ? latches : holding(stored).latches());
  }

  public boolean clears(@Nullable Latch latch) {
    return !held && latch != null && latches.contains(latch.id());
  }

  /** Gives the latch an id that this mark lists, so that one resume clears both copies. */
  public Latch withKnownId(Latch latch) {
    return latches.contains(latch.id()) ? latch : latch.withId(latches.get(0));
  }
}
