package dev.turnout.rows;

import org.jspecify.annotations.Nullable;

/**
 * A user's value in a result. {@code toString} gives the masked form.
 *
 * @param value null for NULL
 * @param masked its kind and size only, such as "number with 2 decimals"
 */
public record ShownValue(@Nullable String value, String masked) {
  public String text(boolean showValues) {
    return showValues && value != null ? value : masked;
  }

  @Override
  public String toString() {
    return masked;
  }
}
