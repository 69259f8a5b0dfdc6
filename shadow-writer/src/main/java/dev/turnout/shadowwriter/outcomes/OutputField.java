package dev.turnout.shadowwriter.outcomes;

import com.fasterxml.jackson.core.JsonToken;
import java.util.Locale;

/** The fields in which an outcome lists what an attempt did. A wrong shape makes its line bad. */
public enum OutputField {
  ROWS(JsonToken.START_OBJECT, "an object of tables"),
  EFFECTS(JsonToken.START_ARRAY, "a list");

  private final JsonToken opening;
  private final String shape;

  OutputField(JsonToken opening, String shape) {
    this.opening = opening;
    this.shape = shape;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /**
   * Whether a value that begins with that token may stand in this field. An empty list or object
   * always may, since PHP cannot tell them apart.
   */
  public boolean accepts(JsonToken first, boolean empty) {
    return first == opening || first == JsonToken.VALUE_NULL || (first.isStructStart() && empty);
  }

  public String rule() {
    return "`" + label() + "` must be " + shape;
  }
}
