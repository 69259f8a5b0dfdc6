package dev.turnout.rollout.state;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.common.Machine;
import org.jspecify.annotations.Nullable;

/**
 * Who made a change by hand, and why, in the words of the history.
 *
 * @param by such as "by ann@web-1" or "by ann over HTTP"
 * @param reason one line; empty if none was given
 */
public record Actor(String by, String reason) {
  public Actor {
    by = oneLine(by);
    reason = oneLine(reason);
  }

  /** Whoever runs this command. Under sudo that is the user who ran sudo. */
  public static Actor atCommandLine(@Nullable String reason) {
    String user = requireNonNullElse(System.getenv("SUDO_USER"), System.getProperty("user.name"));
    return new Actor("by " + user + "@" + Machine.name(), requireNonNullElse(reason, ""));
  }

  /** A caller of the HTTP API, with the name of its token if that has one. */
  public static Actor overHttp(@Nullable String name, String reason) {
    return new Actor(name == null ? "over HTTP" : "by " + name + " over HTTP", reason);
  }

  /** Turns "resumed" into "resumed by ann@web-1: the fix is deployed". */
  public String did(String what) {
    return what + " " + by + (reason.isEmpty() ? "" : ": " + reason);
  }

  private static String oneLine(String text) {
    return text.replaceAll("\\p{Cc}+", " ").strip();
  }
}
