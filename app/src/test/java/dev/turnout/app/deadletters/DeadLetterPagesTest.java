package dev.turnout.app.deadletters;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.messages.Side;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DeadLetterPagesTest {
  private static final String LIST = "/dead-letters?route=orders";

  private final ListFixture lists = ListFixture.plain(RedisServer.shared());

  @Test
  void aStalePageDoesNotReplayTheTwinOfALetterThatHasGone() throws IOException {
    try (LetterScene scene = new LetterScene(lists)) {
      scene.fail(0, 1);
      scene.serve();
      Turnout turnout = scene.route.turnout;
      String form = form(turnout.get(LIST).body(), "legacy");
      scene.dlq("delete", "--yes").assertExit(0);
      scene.fail(0, 1);

      String result = turnout.get("/" + location(turnout.send(post(turnout, form)))).body();

      assertThat(result).contains("Sent 0 messages", "Choose again");
      assertThat(lists.take(scene.route.legacy)).isEmpty();
      assertThat(scene.listed()).containsExactly("m-0");
    }
  }

  @Test
  void aFormThatIsSentTwiceReplaysOnceEvenIfTheLetterHasATwin() throws IOException {
    try (LetterScene scene = new LetterScene(lists)) {
      scene.fail(0, 1);
      scene.fail(0, 1);
      scene.serve();
      Turnout turnout = scene.route.turnout;
      String form = form(turnout.get(LIST).body(), "legacy");

      List<String> results =
          Stream.of(form, form)
              .parallel()
              .map(body -> turnout.send(post(turnout, body)))
              .map(reply -> turnout.get("/" + location(reply)).body())
              .toList();

      assertThat(results).allMatch(page -> page.contains("Sent 1 message to the legacy side."));
      assertThat(lists.take(scene.route.legacy)).hasSize(1);
      assertThat(scene.listed()).hasSize(1);
      assertThat(scene.history()).hasSize(1);
    }
  }

  @Test
  void onlyTheFullTokenReplaysAndOnlyFromThePageItself() throws IOException {
    try (LetterScene scene =
        new LetterScene(
            lists,
            yaml ->
                yaml.replace(
                    "admin: {",
                    "admin: {token: the-full-token-of-16, read_token: the-read-token-of-16, "))) {
      scene.fail(0, 1);
      scene.serve();
      Turnout turnout = scene.route.turnout;
      String[] full = {"Authorization", "Bearer the-full-token-of-16"};
      String[] reader = {"Authorization", "Bearer the-read-token-of-16"};
      String page = turnout.send(turnout.request(LIST).headers(full)).body();
      String form = form(page, "legacy");

      assertThat(turnout.get(LIST).statusCode()).isEqualTo(401);
      assertThat(turnout.send(turnout.request(LIST).headers(reader)).body())
          .contains("m-0")
          .doesNotContain("Replay");
      assertThat(
              Stream.of(
                      post(turnout, form).headers(reader),
                      turnout
                          .request("/read-dead-letters")
                          .POST(HttpRequest.BodyPublishers.noBody())
                          .headers(reader),
                      post(turnout, form).headers(full).header("Origin", "http://other.example"),
                      post(turnout, form.replace("reason=fixed", "reason=")).headers(full),
                      post(turnout, "letter=%zz").headers(full))
                  .map(request -> turnout.send(request).statusCode()))
          .containsExactly(403, 403, 403, 400, 400);
      for (String side : List.of("candidate", "shadow")) {
        String result = location(turnout.send(post(turnout, form(page, side)).headers(full)));
        assertThat(turnout.send(turnout.request("/" + result).headers(full)).body())
            .contains("The replay failed.");
      }
      assertThat(scene.listed()).containsExactly("m-0");
    }
  }

  @Test
  void aRunningRouterMasksValuesAndNoFilterRevealsThem() throws IOException {
    try (LetterScene scene = new LetterScene(lists)) {
      scene.fail(0, 1);
      scene.park(Side.LEGACY, "App\\NoSuchCustomer: ann@example.com");
      scene.park(Side.LEGACY, "Zoë is unknown at ann@example.com");
      Turnout turnout = scene.route.turnout.start();

      assertThat(turnout.get(LIST).body())
          .contains("App\\NoSuchCustomer", "(masked)")
          .doesNotContain("ann@", "Zo");
      assertThat(turnout.get("/dead-letter?route=orders&box=legacy-parked&id=parked-1").body())
          .contains("m-0", "turnout dlq show orders parked-1 --side legacy")
          .doesNotContain("ann@", "Zoë", ">1000<");
      assertThat(turnout.get(LIST + "&error=customer").body()).contains("parked-1");
      assertThat(turnout.get(LIST + "&error=example.com").body()).doesNotContain("parked-1");
      assertThat(
              Stream.of(
                      LIST + "&since=%3Csoon%3E",
                      LIST + "&box=elsewhere",
                      "/dead-letter?route=orders&box=candidate&id=gone")
                  .map(turnout::get))
          .allMatch(
              reply -> reply.body().startsWith("<!DOCTYPE") && !reply.body().contains("<soon"))
          .extracting(HttpResponse::statusCode)
          .containsExactly(400, 400, 404);
    }
  }

  /** Ticks the first letter of the page. */
  private static String form(String page, String to) {
    return "box=candidate&reason=fixed&to=%s&letter=%s&nonce=%s"
        .formatted(to, value(page, "letter"), value(page, "nonce"));
  }

  private static String value(String page, String field) {
    Matcher found = Pattern.compile("name=\"" + field + "\" value=\"([^\"]+)").matcher(page);
    assertThat(found.find()).as(page).isTrue();
    return found.group(1);
  }

  private static HttpRequest.Builder post(Turnout turnout, String form) {
    return turnout.request(LIST).POST(HttpRequest.BodyPublishers.ofString(form));
  }

  private static String location(HttpResponse<String> reply) {
    return reply.headers().firstValue("Location").orElseThrow();
  }
}
