package dev.turnout.app.dashboard.deadletters;

import dev.turnout.messages.Side;
import dev.turnout.rollout.deadletters.Letterbox;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What the list and a letter's page have in common.
 *
 * @param notice a replay's result, or what is wrong with the request
 */
public record LettersView(
    LetterQuery query,
    List<Letterbox> boxes,
    boolean mayReplay,
    boolean masked,
    ReplayReceipts.@Nullable Result notice) {

  /** Where a box's letters may go. The first is the default. */
  public List<Side> destinations(Letterbox box) {
    return box.side() == Side.SHADOW ? List.of(Side.SHADOW) : List.of(Side.LEGACY, Side.CANDIDATE);
  }

  public boolean namesNoQueue() {
    return boxes.stream().allMatch(Letterbox::parked);
  }

  /** Tells a form that is sent twice from two forms with the same choices. */
  public String nonce() {
    return UUID.randomUUID().toString();
  }
}
