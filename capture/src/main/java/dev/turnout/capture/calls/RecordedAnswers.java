package dev.turnout.capture.calls;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.capture.Sql;
import dev.turnout.capture.Tokens;
import dev.turnout.common.Json;
import dev.turnout.connections.Keyring;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Answers one attempt of a shadow from the live side's calls. The passing failures that the live
 * side met come first, one for each retry, so that the shadow must cope with them too. Thread-safe.
 */
public final class RecordedAnswers {
  private static final int MOST_FAILURES = 3;

  private record Attempt(String outcome, List<HttpCall> calls) {}

  private final List<HttpCall> unused = new ArrayList<>();
  private final Map<String, HttpCall> lastByName = new HashMap<>();
  private final int failures;

  private RecordedAnswers(List<Attempt> attempts, int shadowAttempt) {
    List<HttpCall> overcome = new ArrayList<>();
    List<HttpCall> lasting = new ArrayList<>();
    for (Iterator<Attempt> each = attempts.iterator(); each.hasNext(); ) {
      Attempt attempt = each.next();
      List<HttpCall> calls = attempt.calls();
      if (!each.hasNext() || attempt.outcome().matches("success|failed")) {
        for (int i = 0; i < calls.size(); i++) {
          HttpCall call = calls.get(i);
          boolean repeated =
              calls.subList(i + 1, calls.size()).stream()
                  .anyMatch(later -> hasAddressOf(later, call));
          (HttpCall.mayPass(call.status()) && repeated ? overcome : lasting).add(call);
        }
        break;
      }
      // Only its last call can be what made an earlier attempt fail.
      calls.stream()
          .skip(Math.max(0, calls.size() - 1))
          .filter(call -> HttpCall.mayPass(call.status()))
          .forEach(overcome::add);
    }
    failures = Math.min(overcome.size(), MOST_FAILURES);
    overcome.stream().limit(failures).skip(Math.max(0, shadowAttempt - 1)).forEach(unused::add);
    unused.addAll(lasting);
  }

  /** For a shadow of a route without capture. */
  public static RecordedAnswers none() {
    return new RecordedAnswers(List.of(), 1);
  }

  /** {@code shadowAttempt} counts from 1. */
  public static RecordedAnswers read(
      Sql sql, @Nullable Keyring keys, String route, String messageId, int shadowAttempt)
      throws SQLException {
    return new RecordedAnswers(
        sql.list(
            "SELECT outcome, calls FROM turnout_journal WHERE message = ? AND table_name IS NULL ORDER BY id",
            row ->
                new Attempt(
                    row.getString(1),
                    Json.read(
                            RecordingCipher.decrypt(
                                keys, requireNonNullElse(row.getString(2), "[]")),
                            HttpCall[].class)
                        .map(List::of)
                        .orElse(List.of())),
            Tokens.ofMessage(route, messageId)),
        shadowAttempt);
  }

  /** How many passing failures a first attempt can meet. */
  public int failures() {
    return failures;
  }

  /**
   * The request with the answer of the most similar call that has not been used, so that a wrong
   * field is named as such. With no such call, its status stays {@link HttpCall#NOT_RECORDED}.
   */
  public synchronized HttpCall answer(HttpCall request) {
    String name = HttpCall.name(request.method(), request.url());
    HttpCall found =
        take(call ->
                hasAddressOf(call, request)
                    && Objects.equals(meaning(call.body()), meaning(request.body())))
            .or(() -> take(call -> hasAddressOf(call, request)))
            .or(() -> take(call -> HttpCall.name(call.method(), call.url()).equals(name)))
            .or(
                () ->
                    Optional.ofNullable(lastByName.get(name))
                        .filter(last -> HttpCall.mayPass(last.status())))
            .orElse(null);
    if (found == null) {
      return request;
    }
    lastByName.put(name, found);
    return request.answered(
        found.status(),
        requireNonNullElse(found.headers(), Map.of()),
        requireNonNullElse(found.answer(), new byte[0]));
  }

  /** Two languages write the same members or parameters in different orders. */
  private static Object meaning(@Nullable String body) {
    String text = requireNonNullElse(body, "");
    return Json.read(text, JsonNode.class)
        .<Object>map(tree -> tree)
        .orElseGet(() -> Set.copyOf(List.of(text.split("[?&]"))));
  }

  private static boolean hasAddressOf(HttpCall one, HttpCall other) {
    return one.method().equals(other.method())
        && (Redaction.mayEqual(one.url(), other.url())
            || meaning(one.url()).equals(meaning(other.url())));
  }

  private Optional<HttpCall> take(Predicate<HttpCall> fits) {
    Optional<HttpCall> found = unused.stream().filter(fits).findFirst();
    found.ifPresent(unused::remove);
    return found;
  }
}
