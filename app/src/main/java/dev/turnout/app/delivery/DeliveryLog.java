package dev.turnout.app.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.common.Json;
import dev.turnout.common.LoggedRoute;
import dev.turnout.messages.Side;
import dev.turnout.shadowwriter.outcomes.OutputField;
import dev.turnout.worker.Outcome;
import dev.turnout.worker.Worker;
import dev.turnout.worker.scheduling.ClaimedJob;
import dev.turnout.worker.scheduling.JobDisposition;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.math.BigDecimal;
import java.time.Clock;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Reports each of a side's attempts as an outcome line, a count and, if it failed, a log line. */
final class DeliveryLog {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.ATTEMPTS_LOGGER);

  /**
   * One attempt that has ended.
   *
   * @param errorType null for a success, like {@code reason}
   * @param ranLive whether a shadow's job may have had real effects
   */
  record Attempt(
      ClaimedJob claimed,
      JobDisposition next,
      @Nullable String errorType,
      @Nullable String reason,
      @Nullable Answer answer,
      @Nullable String traceId,
      long nanos,
      boolean ranLive) {
    Outcome.Result result() {
      return errorType == null
          ? Outcome.Result.SUCCESS
          : next instanceof JobDisposition.Dead ? Outcome.Result.FAILED : Outcome.Result.RETRY;
    }
  }

  private final LoggedRoute route;
  private final Side side;
  private final Clock clock;
  private final Consumer<byte[]> lines;
  private final Map<Outcome.Result, Counter> counters = new EnumMap<>(Outcome.Result.class);
  private final Set<OutputField> warnedOf = ConcurrentHashMap.newKeySet();

  /** An attempt with no answer gets the last version named, or the guard would not count it. */
  private volatile @Nullable String version;

  DeliveryLog(String route, Side side, Clock clock, Consumer<byte[]> lines, MeterRegistry meters) {
    this.route = new LoggedRoute(route);
    this.side = side;
    this.clock = clock;
    this.lines = lines;
    for (Outcome.Result result : Outcome.Result.values()) {
      counters.put(
          result,
          Counter.builder("turnout.delivery.attempts")
              .description("Attempts at jobs that are posted to an endpoint")
              .tags("route", route, "side", side.label(), "outcome", label(result))
              .register(meters));
    }
  }

  /** Thread-safe. */
  void add(Attempt attempt) {
    lines.accept(line(attempt));
    requireNonNull(counters.get(attempt.result())).increment();
    if (attempt.reason() != null) {
      boolean dead = attempt.result() == Outcome.Result.FAILED;
      LOG.atLevel(dead ? Level.WARN : Level.INFO)
          .log(
              "Route {}: the {}'s attempt {} at {} failed{}. {}",
              route,
              side.label(),
              attempt.claimed().attempt(),
              attempt.claimed().messageId(),
              dead ? " for good" : "",
              attempt.reason());
    }
  }

  private byte[] line(Attempt attempt) {
    ClaimedJob claimed = attempt.claimed();
    Optional<JsonNode> readable =
        attempt.answer() == null
            ? Optional.of(Json.MAPPER.missingNode())
            : attempt.answer().report();
    JsonNode report = readable.orElse(Json.MAPPER.missingNode());
    String named = report.path("version").asText("");
    if (!named.isEmpty()) {
      version = named;
    }
    ObjectNode line =
        Json.MAPPER
            .createObjectNode()
            .put("message_id", claimed.messageId())
            .put("outcome", label(attempt.result()))
            .put("time", clock.millis())
            .put("job_type", claimed.job.type())
            .put("key", claimed.job.key())
            .put("attempt", claimed.attempt())
            .put("attempt_nonce", ThreadLocalRandom.current().nextLong())
            .put("trace_id", attempt.traceId())
            .put("duration_ms", BigDecimal.valueOf(attempt.nanos() / 1000, 3))
            .put("version", named.isEmpty() ? version : named);
    if (attempt.errorType() != null) {
      line.put("error_type", report.path("error_type").asText(attempt.errorType()));
    }
    if (attempt.ranLive()) {
      // The answer's report stays out, since it could make the line a bad one.
      return Json.write(line.put("live_queue", side.label())).getBytes(UTF_8);
    }
    line.set("effects", output(OutputField.EFFECTS, report, attempt.result()));
    if (attempt.result() != Outcome.Result.RETRY) {
      line.set("rows", output(OutputField.ROWS, report, attempt.result()));
      line.set("changes", report.get("changes"));
    }
    String text = Json.write(line);
    if (readable.isEmpty() && attempt.errorType() == null) {
      // A success whose evidence is lost must not count as one that did nothing. Left unclosed, the
      // line is stored as a bad one, with this excerpt.
      text =
          "{\"unreadable_answer\":\"broken JSON, or over 1 MiB\","
              + text.substring(1, text.length() - 1);
    }
    return text.getBytes(UTF_8);
  }

  /**
   * An error's body may use the field's name for something else. What a success reports is never
   * left out, or it would match a legacy that did nothing.
   */
  private @Nullable JsonNode output(OutputField field, JsonNode report, Outcome.Result result) {
    JsonNode value = report.get(field.label());
    if (value == null || field.accepts(value.asToken(), value.isEmpty())) {
      return value;
    }
    if (result != Outcome.Result.SUCCESS || saysNothing(value)) {
      return null;
    }
    boolean oneEffect = field == OutputField.EFFECTS;
    if (warnedOf.add(field)) {
      LOG.warn(
          "Route {}: in the {}'s answers, {}. {}.",
          route,
          side.label(),
          field.rule(),
          oneEffect ? "It is taken as one effect" : "Their outcomes are bad lines");
    }
    return oneEffect ? Json.MAPPER.createArrayNode().add(value) : value;
  }

  private static boolean saysNothing(JsonNode value) {
    return value.isValueNode() && Set.of("", "0", "false").contains(value.asText());
  }

  private static String label(Outcome.Result result) {
    return result.name().toLowerCase(Locale.ROOT);
  }
}
