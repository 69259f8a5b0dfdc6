package dev.turnout.app.cli;

import dev.turnout.app.SafeText;
import dev.turnout.comparator.report.Verdict;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Formats text for a terminal: colours, fields, and removal of control characters. */
public final class Terminal {
  /** The meaning of a colour. */
  public enum Tone {
    GOOD(32),
    DOUBTFUL(33),
    BAD(31),
    TITLE(1);

    private final int code;

    Tone(int code) {
      this.code = code;
    }

    public static Tone of(Verdict verdict) {
      return switch (verdict) {
        case PASS -> GOOD;
        case INCONCLUSIVE -> DOUBTFUL;
        case ABORT -> BAD;
      };
    }
  }

  private Terminal() {}

  /** The launcher keeps newer JDKs from reporting a console in a pipe. */
  @SuppressWarnings("SystemConsoleNull")
  public static boolean isInteractive() {
    return System.console() != null;
  }

  /** Colours the text where the terminal allows it, and removes its control characters. */
  public static String painted(Tone tone, Object value) {
    boolean colour =
        isInteractive()
            && System.getenv().getOrDefault("NO_COLOR", "").isEmpty()
            && !"dumb".equals(System.getenv("TERM"));
    return colour ? "\033[" + tone.code + "m" + text(value) + "\033[0m" : text(value);
  }

  public static String time(@Nullable Instant time) {
    return text(time == null ? null : time.truncatedTo(ChronoUnit.SECONDS));
  }

  /** Control characters in a message must not reach the terminal as commands. */
  public static String text(@Nullable Object value) {
    return value == null ? "-" : SafeText.inert(value.toString());
  }

  /** Prints a warning without control characters, as it may quote a broker, database or file. */
  static void warn(PrintWriter err, @Nullable String sentences) {
    String.valueOf(sentences).lines().forEach(line -> err.println("turnout: " + text(line)));
  }

  public static void field(PrintWriter out, String name, @Nullable Object value) {
    out.printf("  %-11s %s%n", name, text(value));
  }

  public static void field(PrintWriter out, String name, Tone tone, Object lead, String rest) {
    out.printf("  %-11s %s%s%n", name, painted(tone, lead), text(rest));
  }
}
