package dev.turnout.comparator.report;

import com.fasterxml.jackson.annotation.JsonRawValue;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One message and each consumer's result for it, unmasked, for use in a test.
 *
 * @param message null when the store holds no copy of it
 * @param results by side
 * @param rows the rows of the message's key, by comparison and then by side
 */
public record Fixture(
    String route,
    String messageId,
    String jobType,
    @Nullable String key,
    @Nullable Payload message,
    Map<String, Attempt> results,
    Map<String, Map<String, List<Map<String, @Nullable String>>>> rows) {

  /** {@code bodyBase64} is exact; {@code body} is the same bytes read as UTF-8. */
  public record Payload(
      String body,
      String bodyBase64,
      Map<String, String> headers,
      Map<String, String> properties) {}

  /** A side's last attempt. Its rows and effects are JSON. */
  public record Attempt(
      String outcome,
      int attempts,
      @Nullable String errorType,
      @Nullable String traceId,
      @JsonRawValue String rows,
      @JsonRawValue String effects) {}
}
