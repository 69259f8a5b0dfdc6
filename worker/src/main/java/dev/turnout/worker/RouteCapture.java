package dev.turnout.worker;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.capture.NotComparable;
import dev.turnout.capture.Sql;
import dev.turnout.capture.calls.HttpCall;
import dev.turnout.capture.calls.RecordedAnswers;
import dev.turnout.capture.calls.RecordingCipher;
import dev.turnout.capture.session.CaptureSession;
import dev.turnout.common.Json;
import dev.turnout.common.Stopwatch;
import dev.turnout.connections.Database;
import dev.turnout.worker.database.JobTransaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A worker's use of its route's capture. Capture never fails a live job. Thread-safe. */
final class RouteCapture {
  private static final Logger LOG = LoggerFactory.getLogger(RouteCapture.class);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(5);
  private static final Duration BETWEEN_WARNINGS = Duration.ofMinutes(1);

  /** Its outcome line must stay under the router's limit of 4 MiB. */
  private static final int MOST_CHARS = 400_000;

  private static final int KEPT_WHEN_CUT = 50;

  private static final ObjectReader EXACT =
      Json.MAPPER
          .reader()
          .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .without(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES);

  private final Database database;
  private final String route;
  private final Stopwatch sinceFailed = new Stopwatch();
  private final Stopwatch sinceWarned = new Stopwatch();

  RouteCapture(Database database, String route) {
    this.database = database;
    this.route = route;
  }

  /** Fails where a shadow could rewind nothing, or is not allowed to. */
  static void checkSandbox(Connection connection, Database database, String route)
      throws SQLException {
    connection.setAutoCommit(false);
    try {
      if (new Sql(connection).number("SELECT COUNT(*) FROM turnout_routes WHERE route = ?", route)
          == 0) {
        throw new SQLException("it has no such route.");
      }
      connection.rollback();
      CaptureSession.of(connection, database, route, "").rewind();
    } catch (SQLException e) {
      throw new SQLException(
          "a shadow of route %s cannot rewind there, which needs `turnout capture install`: %s"
              .formatted(route, e.getMessage()),
          e);
    } finally {
      connection.rollback();
    }
  }

  CaptureSession session(JobTransaction transaction, String messageId) {
    return CaptureSession.of(transaction.unguarded(), database, route, messageId);
  }

  /** Whether the attempt is now being recorded. */
  boolean mark(CaptureSession session) {
    try {
      return !sinceFailed.isUnder(PAUSE_AFTER_FAILURE) && session.mark();
    } catch (SQLException e) {
      failed(e);
      return false;
    }
  }

  RecordedAnswers answers(JobTransaction transaction, String messageId, int attempt)
      throws SQLException {
    return RecordedAnswers.read(
        new Sql(transaction.unguarded()), database.keys(), route, messageId, attempt);
  }

  /** The calls as the journal keeps them. */
  String recording(List<HttpCall> calls) {
    return RecordingCipher.encrypt(database.keys(), Json.write(calls));
  }

  void failed(SQLException failure) {
    sinceFailed.start();
    if (sinceWarned.lap(BETWEEN_WARNINGS)) {
      LOG.warn(
          "Capture of route {} does not work; see `turnout check`. {}",
          route,
          failure.getMessage());
    }
  }

  /** Leaves out the columns that an update did not change, which keeps them out of the logs. */
  static String trimmed(String changes) {
    try {
      JsonNode tree = EXACT.readTree(changes);
      Stream.of("live", "shadow")
          .flatMap(side -> tree.path(side).path("changes").valueStream())
          .forEach(RouteCapture::trim);
      String text = tree.toString();
      if (text.length() > MOST_CHARS
          && tree.path("live").toString().length() < MOST_CHARS / 4
          && tree.path("shadow") instanceof ObjectNode shadow) {
        // The shadow alone is too large, which is a difference. Its first changes say where.
        List<JsonNode> first =
            shadow
                .path("changes")
                .valueStream()
                .limit(KEPT_WHEN_CUT)
                .filter(change -> change.toString().length() < MOST_CHARS / 2 / KEPT_WHEN_CUT)
                .toList();
        shadow.put("cut", true).putArray("changes").addAll(first);
        text = tree.toString();
      }
      return text.length() > MOST_CHARS ? NotComparable.TOO_LARGE.json() : text;
    } catch (JsonProcessingException e) {
      return NotComparable.NOT_REPORTED.json();
    }
  }

  private static void trim(JsonNode change) {
    if (change.path("old") instanceof ObjectNode before
        && change.path("new") instanceof ObjectNode after
        && !change.path("key").isEmpty()) {
      List<String> key = change.path("key").valueStream().map(JsonNode::asText).toList();
      List<String> same =
          before
              .propertyStream()
              .filter(
                  column ->
                      !key.contains(column.getKey())
                          && column.getValue().equals(after.get(column.getKey())))
              .map(Map.Entry::getKey)
              .toList();
      before.remove(same);
      after.remove(same);
    }
  }
}
