package dev.turnout.messages;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link FormatReader} found in a message: the job's type, id and attempt, and its data.
 *
 * @param roots where a dotted path may start, in the order to try
 * @param headers headers that the transport kept inside the body
 */
record Envelope(
    @Nullable String type,
    @Nullable String id,
    @Nullable Integer attempt,
    @Nullable Reason obstacle,
    List<Value> roots,
    Value headers) {

  Value find(List<String> steps) {
    for (Value root : roots) {
      Value value = root;
      for (String step : steps) {
        value = value.get(step);
      }
      if (value.kind() != Value.Kind.MISSING) {
        return value;
      }
    }
    return Value.MISSING;
  }
}
