package dev.turnout.app.deadletters;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.app.dashboard.Browser;
import dev.turnout.messages.Side;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DeadLetterPagesTest {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";
  private static final String LIST = "/dead-letters?route=orders";

  private final ListFixture lists = ListFixture.plain(RedisServer.shared());

  @Test
  void pagesFiltersAndReplaysInABrowser() throws IOException {
    try (LetterScene scene =
            new LetterScene(
                lists,
                yaml ->
                    yaml.replaceFirst("legacy: \\{queue: ([\\w-]+)", "$0, dlq: $1-dlq")
                        + "reports: {show_values: true}\n");
        Browser browser = new Browser()) {
      List<TestMessage> letters = scene.fail(0, 27);
      lists.publish(scene.route.legacy + "-dlq", List.of(TestMessage.numbered(100)));
      scene.park(Side.LEGACY, "The message is larger than the queue allows");
      scene.report(Side.CANDIDATE, "m-1", MARKUP);
      scene.report(Side.CANDIDATE, "m-26", "App\\Billing\\" + "VeryLong".repeat(9) + "Timeout");
      URI list = scene.serve();

      browser.open(list);
      assertThat(browser.text("#candidate")).contains("up to 27", "1 to 25", MARKUP);
      assertThat(browser.text("#legacy")).contains("m-100");
      assertThat(browser.text("#legacy-parked")).contains("larger than the queue allows");
      assertThat(browser.count("img")).isZero();
      browser.inspect("letters");

      browser.click("[rel=next]");
      browser.awaitText("#candidate", "candidate: 27", "26 to 27", "m-25", "m-26");
      browser.click("summary");
      browser.type("[name=error]", "timeout\n");
      browser.awaitText("#candidate h2", "candidate: 1");
      browser.inspect("letters-filtered");
      browser.click("#candidate li a");
      browser.awaitText("#payload", letters.get(26).body());
      browser.inspect("letter");

      browser.open(list);
      browser.click("#candidate li:nth-child(3) [type=checkbox]");
      browser.type("#candidate [name=reason]", "fixed " + MARKUP + "\n");
      browser.awaitText("#notice", "Sent 1 message to the legacy side.");
      assertThat(lists.take(scene.route.legacy)).containsExactly(letters.get(2).body());

      scene.fail(27, 28);
      browser.type("#candidate [name=reason]", "all fixed");
      browser.click("#candidate [name=all]");
      browser.awaitText("#notice", "Sent 25 messages");
      browser.type("#legacy-parked [name=reason]", "the limit is raised");
      browser.click("#legacy-parked [name=all]");
      browser.awaitText("#notice", "Sent 1 message");
      assertThat(scene.listed()).containsExactly("m-100", "m-26", "m-27");
      browser.inspect("letters-replayed");
      assertThat(browser.complaints()).isEmpty();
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
                      post(turnout, form).headers(full).header("Origin", "http://other.example"),
                      post(turnout, form.replace("reason=fixed", "reason=")).headers(full),
                      post(turnout, "letter=%zz").headers(full))
                  .map(request -> turnout.send(request).statusCode()))
          .containsExactly(403, 403, 400, 400);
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
