package dev.turnout.app.run;

import static dev.turnout.testkit.TestRoute.between;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.app.dashboard.Browser;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code dlq} and {@code finish}, on a SQLite jobs table. */
class EndingTest extends OnJobsTable {

  @Test
  void filtersShowsAndReplaysDeadLetters() {
    route.configure(0, 0);
    broker.insert(
        route.candidateDlq,
        List.of(
            dead(1, "pay", "Gateway TIMEOUT \u001b[2J", Duration.ofHours(3)),
            dead(2, "pay", "no such card", Duration.ZERO),
            dead(3, "mail", "timeout", Duration.ZERO)));

    assertThat(keys("--error", "timeout")).containsExactly("1", "3");
    assertThat(keys("--job-type", "pay", "--since", "1h")).containsExactly("2");
    assertThat(keys("--until", "1h")).containsExactly("1");
    assertThat(keys("--side", "legacy")).isEmpty();
    assertThat(dlq("list", "--limit", "2").out())
        .contains("no such card", "There are more")
        .doesNotContain("\u001b");
    assertThat(dlq("show", "m-2").assertExit(0).out())
        .contains("no such card", "attempts    4", body(2, "pay"));
    dlq("show", "m-9").assertExit(4);

    assertThat(dlq("replay", "--side", "shadow", "--to", "legacy").assertExit(2).err())
        .contains("never go to a live side");
    dlq("replay", "--side", "candidate", "--to", "shadow").assertExit(2);
    assertThat(dlq("replay", "--to", "candidate").assertExit(2).err()).contains("share is 0");
    assertThat(dlq("replay", "--dry-run").assertExit(0).out()).contains("Would send 3 messages");
    assertThat(broker.take(route.legacy)).isEmpty();
    dlq("replay", "--job-type", "pay", "--rate", "5").assertExit(0);
    assertThat(broker.take(route.legacy)).containsExactly(body(1, "pay"), body(2, "pay"));
    assertThat(keys()).containsExactly("3");
    assertThat(command("history").out()).contains("replayed 2 dead letters to the legacy side");
  }

  @Test
  void anInterruptedReplayRepeatsNothingAndIsInTheHistory() {
    route.configure(0, 0);
    broker.publish(
        route.candidateDlq, IntStream.range(0, 3000).mapToObj(TestMessage::numbered).toList());
    try (Server replay = turnout.spawn("dlq", "replay", "orders", "--rate", "50")) {
      replay.awaitThat("it has begun", () -> !broker.isDrained(route.legacy));
      assertThat(replay.stop()).isNotZero();
      int sent = broker.take(route.legacy).size();
      assertThat(broker.take(route.candidateDlq)).isNotEmpty().hasSize(3000 - sent);
      assertThat(replay.log()).contains("Sent " + sent + " messages", "stopped early");
      assertThat(command("history").out()).contains("replayed " + sent + " dead letters");
    }
  }

  @Test
  void twoReplaysAtOnceSendEachLetterOnce() {
    route.configure(0, 0);
    broker.publish(
        route.candidateDlq, IntStream.range(0, 100).mapToObj(TestMessage::numbered).toList());

    CompletableFuture<Command> other =
        CompletableFuture.supplyAsync(() -> dlq("replay", "--rate", "100"));
    dlq("replay", "--rate", "100").assertExit(0);
    other.join().assertExit(0);

    assertThat(broker.take(route.legacy)).hasSize(100).doesNotHaveDuplicates();
  }

  @Test
  void replaysToTheCandidateOnlyWithinItsShare() {
    route.configure(30, 0).start();
    List<TestMessage> samples = IntStream.range(0, 100).mapToObj(TestMessage::numbered).toList();
    broker.publish(route.candidateDlq, samples);
    JsonNode result = dlq("replay", "--to", "candidate", "--json").assertExit(0).json();
    assertThat(broker.take(route.candidate))
        .isEqualTo(between(0, 30, samples).stream().map(TestMessage::body).toList());
    assertThat(result.path("outside_share").asInt()).isEqualTo(between(30, 100, samples).size());
    assertThat(keys()).hasSize(between(30, 100, samples).size());
  }

  @Test
  void finishesOnlyOnAPassWhenLegacyIsQuietAndNothingWouldBeLeft() throws IOException {
    route.configure(100, 0);
    assertThat(unmet()).containsExactly("share", "legacy_quiet", "verdict");
    route.configure(50, 0).start();
    List<TestMessage> samples = route.publish(40);
    Waits.forThat("all are routed").until(() -> broker.isDrained(route.source));
    route.configure(100, 0).awaitSplit(100, 0);
    assertThat(turnout.router().stop()).isZero();
    assertThat(unmet())
        .containsExactly("legacy_quiet", "verdict", "legacy_queue", "candidate_queue");

    store.execute("UPDATE counts SET counted_at = counted_at - 24 * 3600 * 1000");
    route.collect(route.legacy);
    store.execute("DELETE FROM blocks");
    assertThat(unmet()).containsExactly("verdict", "candidate_queue");
    String passing = aDayThatPasses();
    assertThat(unmet()).containsExactly("candidate_queue");
    assertThat(command("finish", "orders", "--keep-router").assertExit(0).out())
        .contains("1. Stop the legacy workers");
    route.collect(route.candidate);
    assertThat(route.deliveries.absent(samples, route.legacy, route.candidate)).isEmpty();
    assertThat(command("finish", "orders", "--html", signOff().toString()).assertExit(0).out())
        .contains("share 50 -> 100", "Start the new consumer on " + route.source);
    assertThat(signOff())
        .content()
        .contains("Ready to remove legacy and the router", "Keep " + route.candidateDlq);

    broker.publish(route.candidateDlq, samples.subList(0, 1));
    assertThat(unmet("--abandon")).containsExactly("share", "candidate_dlq");
    turnout.configure(passing.replaceFirst("sqlite:[^\\s\"']*", "sqlite:gone.db"));
    assertThat(unmet()).containsExactly("verdict", "legacy_queue", "candidate_queue");
  }

  @Test
  void doesNotTakeAYoungStoreForAQuietLegacy() throws IOException {
    aDayThatPasses();
    turnout.start();
    assertThat(unmet("--html", signOff().toString())).containsExactly("legacy_quiet");
    assertThat(signOff())
        .content()
        .containsSubsequence("Not ready to remove", "This store knows only", "orders: PASS")
        .doesNotContain("situation ok");

    store.execute("UPDATE history SET changed_at = changed_at - 24 * 3600 * 1000");
    try (Browser browser = new Browser()) {
      browser.open(signOff().toUri());
      browser.inspect("sign-off-not-ready");
      command("finish", "orders", "--html", signOff().toString()).assertExit(0);
      browser.open(signOff().toUri());
      assertThat(browser.text(".situation")).contains("Ready to remove");
      browser.inspect("sign-off-ready");
    }
  }

  /** Returns the configuration, at share 100, under which the candidate's outcomes are read. */
  private String aDayThatPasses() throws IOException {
    Files.write(
        turnout.folder().resolve("new.jsonl"),
        IntStream.range(0, 60)
            .mapToObj("{\"message_id\":\"d-%d\",\"outcome\":\"success\"}"::formatted)
            .toList());
    String yaml =
        route
            .yaml(100, 0, "abort: {error_rate: 5%}")
            .replace("candidate: {", "candidate: {outcomes: new.jsonl, ");
    turnout.configure(yaml);
    return yaml;
  }

  private Path signOff() {
    return turnout.folder().resolve("sign-off.html");
  }

  private List<String> unmet(String... options) {
    String[] arguments =
        Stream.concat(Stream.of("finish", "orders", "--json"), Stream.of(options))
            .toArray(String[]::new);
    return command(arguments)
        .assertExit(4)
        .json()
        .path("conditions")
        .valueStream()
        .filter(condition -> !condition.path("met").asBoolean())
        .map(condition -> condition.path("name").asText())
        .toList();
  }

  private static String body(int order, String type) {
    return "{\"id\":\"m-%d\",\"type\":\"%s\",\"order_id\":%1$d}".formatted(order, type);
  }

  private static String dead(int order, String type, String reason, Duration ago) {
    FailureMarks marks = new FailureMarks(reason, 4, Instant.now().minus(ago));
    return new String(marks.markBody(body(order, type).getBytes(UTF_8)), UTF_8);
  }

  private List<String> keys(String... filters) {
    String[] options =
        Stream.concat(Stream.of("--json"), Stream.of(filters)).toArray(String[]::new);
    return dlq("list", options).assertExit(0).json().findValuesAsText("key");
  }

  private Command dlq(String verb, String... options) {
    return command(
        Stream.concat(Stream.of("dlq", verb, "orders"), Stream.of(options)).toArray(String[]::new));
  }
}
