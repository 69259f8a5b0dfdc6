package dev.turnout.config.parsing;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Expands {@code ${NAME}} and {@code ${NAME:-default}}. {@code $${NAME}} escapes the former. */
public final class EnvironmentVariables {
  private static final char OPEN = '\uE000';
  private static final char CLOSE = '\uE001';
  private static final Pattern BRACED = Pattern.compile("\\$\\{([\\w:./%-]*+)}");
  private static final Pattern REFERENCE =
      Pattern.compile("(\\$?)\\$\\{(?:([A-Za-z_]\\w*+)(?::-([^}]*+))?})?");

  private EnvironmentVariables() {}

  /**
   * Swaps the braces for characters that mean nothing to YAML, so that {@code {token: ${TOKEN}}}
   * parses. Positions stay the same.
   */
  static String shield(String yaml) {
    return BRACED.matcher(yaml).replaceAll("\\$" + OPEN + "$1" + CLOSE);
  }

  static String unshield(String scalar) {
    return scalar.replace(OPEN, '{').replace(CLOSE, '}');
  }

  /** Throws {@link IllegalArgumentException} with the fix. */
  public static String expand(String value, Map<String, String> environment) {
    return REFERENCE
        .matcher(value)
        .replaceAll(
            reference ->
                Matcher.quoteReplacement(
                    reference.group(1).isEmpty()
                        ? lookUp(reference.group(2), reference.group(3), environment)
                        : reference.group().substring(1)));
  }

  private static String lookUp(
      @Nullable String name, @Nullable String fallback, Map<String, String> environment) {
    if (name == null) {
      throw new IllegalArgumentException(
          "has a '${' that names no variable; write ${NAME}, or $${ for the characters themselves");
    }
    String value = environment.get(name);
    if (fallback != null && (value == null || value.isEmpty())) {
      return fallback;
    }
    if (value == null) {
      throw new IllegalArgumentException(
          "needs the environment variable " + name + ", which is not set; export it");
    }
    // A secret made from a file often ends with that file's line break.
    return value.replaceFirst("\\R\\z", "");
  }
}
