package dev.turnout.comparator;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.Optional;

/** An earlier nightly report. It is read as a JSON tree, so that any Turnout version's works. */
record PastReport(LocalDate date, JsonNode json) {
  Optional<Instant> from() {
    return time("from");
  }

  Optional<Instant> to() {
    return time("to");
  }

  private Optional<Instant> time(String field) {
    try {
      return Optional.of(Instant.parse(json.path(field).asText()));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }

  JsonNode route(String name) {
    return json.path("routes").path(name);
  }

  boolean wasRolledBack(String name) {
    return route(name).path("rollout").hasNonNull("rollback");
  }

  /**
   * The {@code share} or {@code mirror} in effect. A report with no {@code rollout} has the file's
   * in those fields, so only its history can tell.
   */
  Optional<BigDecimal> inEffect(String name, String field) {
    JsonNode route = route(name);
    JsonNode history = route.path("history");
    JsonNode holder =
        route.path("rollout").hasNonNull("since") ? route : history.path(history.size() - 1);
    return Optional.of(holder.path(field)).filter(JsonNode::isNumber).map(JsonNode::decimalValue);
  }
}
