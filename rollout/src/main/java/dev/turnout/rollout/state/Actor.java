package dev.turnout.rollout.state;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.common.Machine;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Who made a change by hand, and why, in the words of the history.
 *
 * @param by such as "by ann@web-1" or "by ann over HTTP"
 * @param reason one line; empty if none was given
 */
public record Actor(String by, String reason) {
  private static final int LONGEST = 1_000;

  /** What breaks a line, or reorders the text around it. */
  private static final Pattern CONTROLS =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]+");

  public Actor {
    by = oneLine(by);
    reason = oneLine(reason);
  }

  /** Whoever runs this command. Under sudo that is the user who ran sudo. */
  public static Actor atCommandLine(@Nullable String reason) {
    String user = requireNonNullElse(System.getenv("SUDO_USER"), Machine.user());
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

  /** A long text is cut and not refused, since nothing may stop a rollback. */
  private static String oneLine(String text) {
    String line = CONTROLS.matcher(text).replaceAll(" ").strip();
    return line.codePointCount(0, line.length()) <= LONGEST
        ? line
        : line.substring(0, line.offsetByCodePoints(0, LONGEST)) + "...";
  }
}
