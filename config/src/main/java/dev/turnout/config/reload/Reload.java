package dev.turnout.config.reload;

import dev.turnout.config.Config;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The result of reloading the configuration file after an edit. */
public sealed interface Reload {
  /** The configuration now in force. */
  Config config();

  /** How it differs from the previous configuration. Empty when, say, a bad edit was undone. */
  List<Change> changes();

  record Applied(Config config, List<Change> changes) implements Reload {}

  /** The edit was wrong, or needs a restart. Only its lower shares are in force. */
  record Rejected(Config config, List<Change> changes, String problem) implements Reload {}

  /**
   * One change in words, such as "share 10 -> 50", with no secret.
   *
   * @param route null for a change outside the routes
   */
  record Change(@Nullable String route, String text) {
    @Override
    public String toString() {
      return route == null ? text : route + ": " + text;
    }
  }
}
