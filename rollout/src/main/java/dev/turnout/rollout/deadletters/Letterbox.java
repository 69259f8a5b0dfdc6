package dev.turnout.rollout.deadletters;

import dev.turnout.messages.Side;
import dev.turnout.rollout.RouteAccess;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * A side's dead-letter queue or failure table, or else the messages that were parked for it.
 *
 * @param side where the messages failed, or the side that could not take them
 */
public record Letterbox(Side side, boolean parked) {
  /** All that these sides have. */
  public static List<Letterbox> of(RouteAccess access, Set<Side> sides) {
    List<Letterbox> boxes = new ArrayList<>();
    for (Side side : new TreeSet<>(sides)) {
      if (access.deadLetterSides().contains(side)) {
        boxes.add(new Letterbox(side, false));
      }
      boxes.add(new Letterbox(side, true));
    }
    return boxes;
  }
}
