package dev.turnout.rollout;

import dev.turnout.messages.Side;
import java.util.Optional;

/** What this process knows of the jobs that it posts to endpoints. No call blocks. */
public interface LocalDeliveries {
  /** What keeps one of the route's deliveries from working, a live one first. */
  Optional<String> problem(String route);

  /**
   * Whether it has taken jobs of that side and not yet settled them, which some brokers do not
   * show.
   */
  boolean holdsJobs(String route, Side side);
}
