package dev.turnout.app;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Removes passwords and control characters from text for a log or a terminal. */
public final class SafeText {
  private static final Pattern PASSWORD = Pattern.compile("(://[^:/\\s]*+):\\S*@");
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}]");

  private SafeText() {}

  /** Turnout's own sentences hold no password, but a library's exception may quote a URL. */
  public static String withoutPasswords(@Nullable String text) {
    return PASSWORD.matcher(String.valueOf(text)).replaceAll("$1@");
  }

  /** Replaces the characters that control a terminal, or reorder what it shows. */
  public static String inert(String text) {
    return CONTROL.matcher(text).replaceAll("?");
  }
}
