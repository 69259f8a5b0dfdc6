package dev.turnout.app.delivery;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.turnout.common.Json;
import dev.turnout.worker.payload.PayloadBinder;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** An endpoint's response. The body is cut off just past {@link #MOST_BYTES}. */
record Answer(int status, MultiMap headers, Buffer body) {
  static final int MOST_BYTES = 1 << 20;
  static final String SHADOW_HEADER = "Turnout-Shadow";

  /** A longer wait is taken for a mistake, such as a timestamp in place of seconds. */
  private static final Duration LONGEST_WAIT = Duration.ofDays(1);

  private static final int EXCERPT_BYTES = 200;

  // Python writes NaN, and numbers in rows must keep all their digits.
  private static final ObjectReader JSON =
      PayloadBinder.JSON.reader().with(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS);

  boolean isSuccess() {
    return status / 100 == 2;
  }

  /** Whether the endpoint says that it keeps its effects inert. */
  boolean isFromShadow() {
    return "true".equalsIgnoreCase(headers.get(SHADOW_HEADER));
  }

  boolean reportsEffects() {
    return report().filter(report -> !report.path("effects").isEmpty()).isPresent();
  }

  /** Zero without a usable {@code Retry-After}. */
  Duration retryAfter() {
    String text = requireNonNullElse(headers.get("Retry-After"), "0").strip();
    Duration wait;
    try {
      wait =
          text.matches("\\d{1,18}(\\.\\d+)?")
              ? Duration.ofSeconds((long) Math.ceil(Double.parseDouble(text)))
              : Duration.between(
                  Instant.now(), ZonedDateTime.parse(text, DateTimeFormatter.RFC_1123_DATE_TIME));
    } catch (DateTimeParseException e) {
      return Duration.ZERO;
    }
    return wait.isNegative() ? Duration.ZERO : Collections.min(List.of(wait, LONGEST_WAIT));
  }

  /**
   * What the endpoint reports of the attempt. A body that is no JSON object, such as "OK", reports
   * nothing. Empty when it begins as one and cannot be read.
   */
  Optional<JsonNode> report() {
    if (!excerpt().startsWith("{")) {
      return Optional.of(Json.MAPPER.missingNode());
    }
    try {
      return body.length() > MOST_BYTES
          ? Optional.empty()
          : Optional.of(JSON.readTree(body.getBytes()));
    } catch (IOException | NumberFormatException e) {
      return Optional.empty();
    }
  }

  String excerpt() {
    return body.getString(0, Math.min(body.length(), EXCERPT_BYTES)).replace('\uFEFF', ' ').strip();
  }
}
