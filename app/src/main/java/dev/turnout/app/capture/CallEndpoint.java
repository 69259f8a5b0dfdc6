package dev.turnout.app.capture;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.app.admin.ApiRoutes;
import dev.turnout.app.admin.Endpoints;
import dev.turnout.app.admin.HttpRefusal;
import dev.turnout.app.admin.Permission;
import dev.turnout.capture.CaptureException;
import dev.turnout.capture.calls.HttpCall;
import dev.turnout.capture.calls.RecordedAnswers;
import dev.turnout.capture.calls.Redaction;
import dev.turnout.shadowwriter.outcomes.FieldHashing;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.BlockWriter;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Answers a shadow's HTTP call from the live side's recording, for consumers in any language, and
 * stores the call as evidence. It has no client, and so can forward nothing.
 */
public final class CallEndpoint implements Endpoints {
  private static final int MOST_REMEMBERED = 64;

  private record Attempt(String route, String messageId, int number) {}

  private final Store store;
  private final Function<String, RouteJournal> journals;

  /** Which answers each recent attempt has used, the least recent first. */
  private final Map<Attempt, RecordedAnswers> recent = new LinkedHashMap<>(16, 0.75f, true);

  /** {@code journals} throws {@link HttpRefusal} for an unknown route. */
  public CallEndpoint(Store store, Function<String, RouteJournal> journals) {
    this.store = store;
    this.journals = journals;
  }

  @Override
  public void addTo(ApiRoutes api) {
    api.anyMethod("/api/routes/:route/calls", Permission.SEND_OUTCOMES, HttpCall.MOST_BYTES)
        .blockingHandler(this::answer, false);
  }

  private void answer(RoutingContext call) {
    MultiMap headers = call.request().headers();
    String id = headers.get("Turnout-Message-Id");
    String url = headers.get("Turnout-Url");
    String number = requireNonNullElse(headers.get("Turnout-Attempt"), "0");
    if (id == null || url == null || !url.matches("https?://.+") || !number.matches("\\d{1,6}")) {
      throw new HttpRefusal(
          400,
          "Send the headers Turnout-Message-Id, Turnout-Url with the service's whole URL, and if you like Turnout-Attempt with a number.");
    }
    // Headers arrive as Latin-1, and ids are UTF-8.
    Attempt attempt =
        new Attempt(
            call.pathParam("route"),
            new String(id.getBytes(ISO_8859_1), UTF_8),
            Integer.parseInt(number));
    Map<String, List<String>> sent = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    sent.put("Content-Type", List.of(ApiRoutes.contentType(call)));
    headers.names().forEach(name -> sent.put(name, headers.getAll(name)));
    Redaction redaction = new Redaction(sent);
    // Authorization is for the router, so the service's comes under another name.
    sent.put("Authorization", requireNonNullElse(sent.remove("Turnout-Authorization"), List.of()));
    byte[] body = call.body().isEmpty() ? new byte[0] : call.body().buffer().getBytes();
    HttpCall answered =
        answer(
            attempt, HttpCall.request(call.request().method().name(), url, sent, body, redaction));
    FieldHashing hashing = journals.apply(attempt.route()).hashing();
    record(attempt, hashing.effects(("[" + answered.asEffect() + "]").getBytes(UTF_8)));
    hashing.noteMatches(store);
    reply(call, answered);
  }

  private void record(Attempt attempt, byte[] effects) {
    BlockWriter evidence = new BlockWriter();
    evidence.call(store.clock().millis(), attempt.messageId(), attempt.number(), effects);
    store.evidence().append(attempt.route(), evidence.drain(), List.of());
  }

  /**
   * A replay starts over. A call that is made twice gets an answer too, and the report counts it.
   */
  private HttpCall answer(Attempt attempt, HttpCall request) {
    RecordedAnswers answers;
    synchronized (recent) {
      answers = recent.get(attempt);
    }
    HttpCall answered = answers == null ? request : answers.answer(request);
    if (answered.status() != HttpCall.NOT_RECORDED) {
      return answered;
    }
    try {
      answers =
          journals
              .apply(attempt.route())
              .answers(attempt.messageId(), Math.max(1, attempt.number()))
              .orElseThrow(() -> new HttpRefusal(404, "That route has no `capture`."));
    } catch (CaptureException e) {
      // Without its effect, the call keeps the shadow from being blamed for what follows.
      record(attempt, new byte[0]);
      throw new HttpRefusal(503, String.valueOf(e.getMessage()));
    }
    synchronized (recent) {
      recent.put(attempt, answers);
      if (recent.size() > MOST_REMEMBERED) {
        recent.remove(recent.keySet().iterator().next());
      }
    }
    return answers.answer(request);
  }

  private static void reply(RoutingContext call, HttpCall answered) {
    HttpServerResponse response = call.response();
    if (answered.status() <= HttpCall.NO_ANSWER) {
      response
          .setStatusCode(502)
          .putHeader(
              "Turnout-Answer",
              answered.status() == HttpCall.NO_ANSWER ? "no_answer" : "not_recorded")
          .end();
      return;
    }
    answered.headers().forEach((name, values) -> response.headers().set(name, values));
    response
        .setStatusCode(answered.status())
        .putHeader("Turnout-Answer", "recorded")
        .end(Buffer.buffer(answered.answer()));
  }
}
