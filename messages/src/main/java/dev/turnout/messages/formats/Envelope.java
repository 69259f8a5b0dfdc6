package dev.turnout.messages.formats;

import dev.turnout.messages.Reason;
import dev.turnout.messages.encoding.DeepPath;
import dev.turnout.messages.encoding.EncodedValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link FormatReader} found in a message: the job's type, id and attempt, and its data.
 *
 * @param roots where a dotted path may start, in the order to try
 * @param headers headers that the transport kept inside the body
 */
public record Envelope(
    @Nullable String type,
    @Nullable String id,
    @Nullable Integer attempt,
    @Nullable Reason obstacle,
    List<EncodedValue> roots,
    EncodedValue headers) {

  public EncodedValue find(List<String> steps) {
    for (EncodedValue root : roots) {
      EncodedValue value = root;
      for (String step : steps) {
        value = value.get(step);
      }
      if (value.kind() != EncodedValue.Kind.MISSING) {
        return value;
      }
    }
    return EncodedValue.MISSING;
  }

  /** Like {@link #find}, by the rules of {@link DeepPath}. */
  public EncodedValue findDeep(List<String> steps) {
    for (EncodedValue root : roots) {
      EncodedValue value = DeepPath.find(root, steps);
      if (value.kind() != EncodedValue.Kind.MISSING) {
        return value;
      }
    }
    return EncodedValue.MISSING;
  }
}
