package dev.turnout.app.verdicts;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.TestJson;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Collectors;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Broken and healthy consumers behind the release archive's router, on Redis, with no limit
 * written. One router carries a route for each kind, and all of them play at once.
 */
@Tag("archive")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class VerdictsTest {
  private static final int ROUND_MILLIS = 250;
  private static final int BUSY_ROUND = 50;
  private static final int QUIET_ROUND = 5;

  private final Turnout turnout = new Turnout();
  private final List<ScriptedRoute> routes = new ArrayList<>();
  private final Set<String> settled = ConcurrentHashMap.newKeySet();
  private final ScheduledExecutorService consumers = Executors.newSingleThreadScheduledExecutor();
  private JsonNode status;
  private JsonNode report;
  private JsonNode history;

  @BeforeAll
  void playEveryRoute() throws Exception {
    ListFixture broker = ListFixture.plain(RedisServer.shared());
    for (Kind kind : Kind.all()) {
      routes.add(new ScriptedRoute(kind, broker, turnout.folder()));
    }
    String yaml = routes.stream().map(ScriptedRoute::yaml).collect(Collectors.joining());
    turnout.fromArchive().configure("routes:\n" + yaml).start();
    Future<?> traffic =
        consumers.scheduleWithFixedDelay(this::round, 0, ROUND_MILLIS, MILLISECONDS);
    try {
      Waits.forThat("every route has its verdict")
          .pollInterval(Duration.ofSeconds(1))
          .until(() -> traffic.isDone() || allHaveSettled());
    } catch (ConditionTimeoutException e) {
      // The test of each route that has not will say where it stands.
      System.err.println("Only these routes settled: " + settled);
    }
    report = turnout.command("compare", "--json").json();
    status = turnout.command("status", "--json").json();
    history = turnout.command("history", "--json").assertExit(0).json();
    if (traffic.isDone()) {
      traffic.get();
    }
  }

  @AfterAll
  void stop() throws InterruptedException, SQLException {
    consumers.shutdown();
    assertThat(consumers.awaitTermination(Waits.LIMIT.toSeconds(), SECONDS)).isTrue();
    turnout.close();
    for (ScriptedRoute route : routes) {
      route.close();
    }
  }

  @ParameterizedTest
  @MethodSource("dev.turnout.app.verdicts.Kind#all")
  void theGuardTheGateAndCompareAgreeOnTheRightVerdict(Kind kind) {
    String route = "/routes/" + kind.name();
    JsonNode gate = gate(kind);
    assertThat(gate.path("verdict").asText()).as("the gate: %s", gate).isEqualTo(kind.verdict());
    assertThat(status.at(route + "/verdict").asText())
        .as("status: %s", status.at(route))
        .isEqualTo(kind.verdict());
    assertThat(report.at(route + "/verdict").asText())
        .as("compare: %s", report.at(route + "/checks"))
        .isEqualTo(kind.verdict());
    HttpRequest.Builder promote =
        turnout.request(gateOf(kind)).POST(HttpRequest.BodyPublishers.noBody());
    assertThat(turnout.send(promote).statusCode())
        .isEqualTo(kind.verdict().equals("pass") ? 200 : 412);
  }

  @ParameterizedTest
  @MethodSource("dev.turnout.app.verdicts.Kind#all")
  void thePlanClimbsUntilAFaultShows(Kind kind) {
    JsonNode changes = history.at("/routes/" + kind.name());
    assertThat(changes.findValues("share").stream().mapToInt(JsonNode::asInt).max())
        .as("history: %s%ngate: %s", changes, gate(kind))
        .hasValue(kind.highestShare());
  }

  private void round() {
    try {
      for (ScriptedRoute route : routes) {
        route.consume();
        route.publish(settled.contains(route.kind.name()) ? QUIET_ROUND : BUSY_ROUND);
      }
    } catch (IOException | SQLException e) {
      throw new IllegalStateException("A consumer failed", e);
    }
  }

  /** A route that is only held keeps its full traffic, and so every chance to climb wrongly. */
  private boolean allHaveSettled() {
    boolean all = true;
    for (ScriptedRoute route : routes) {
      Kind kind = route.kind;
      JsonNode gate = gate(kind);
      String verdict = gate.path("verdict").asText();
      if (verdict.equals("abort")
          || (verdict.equals("pass") && gate.path("effective_share").asInt() == 100)) {
        settled.add(kind.name());
      }
      all &= settled.contains(kind.name()) || kind.verdict().equals("inconclusive");
    }
    return all;
  }

  private JsonNode gate(Kind kind) {
    return TestJson.parse(turnout.get(gateOf(kind)).body());
  }

  private static String gateOf(Kind kind) {
    return "/api/routes/" + kind.name() + "/verdict";
  }
}
