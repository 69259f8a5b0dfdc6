package dev.turnout.app.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.app.cli.InProcess;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A route whose candidate and shadow are endpoints, which a test starts when it wants them up. */
final class DeliveredRoute implements AutoCloseable {
  final TestEndpoint candidate = new TestEndpoint();
  final TestEndpoint shadow = new TestEndpoint();
  final TestRoute route;
  final Turnout turnout;

  DeliveredRoute(BrokerFixture broker) {
    route = new TestRoute(broker);
    turnout = route.turnout;
    shadow.shadowIn = Set.of("OPTIONS", "POST");
  }

  /** The keys go to the candidate. The guard judges too seldom to interfere. */
  Turnout configure(int share, int mirror, String keys) {
    String quick = "backoff: 10ms, max_backoff: 100ms, lease: 3s, ";
    return turnout.configure(
        route
            .yaml(share, mirror, "abort: {maturity: 1h, window: 2h}")
            .replace(
                "candidate: {",
                "candidate: {url: \"" + candidate.url() + "\", " + quick + keys + ", ")
            .replace("shadow: {", "shadow: {url: \"" + shadow.url() + "\", " + quick));
  }

  void await(String what, Callable<Boolean> condition) {
    turnout.router().awaitThat(what, condition);
  }

  double attempts(String side, String outcome) {
    return turnout.metric(
        "turnout_delivery_attempts_total", "side=\"" + side + "\"", "outcome=\"" + outcome + "\"");
  }

  /** Turnout's own report, by a command that runs beside the router. */
  JsonNode report() {
    return InProcess.turnout(turnout.folder(), "compare", "--json").json().at("/routes/orders");
  }

  /** Each as its message id, attempts and reason. */
  List<String> deadLetters() {
    return InProcess.turnout(turnout.folder(), "dlq", "list", "orders", "--json")
        .json()
        .get("letters")
        .valueStream()
        .map(
            letter ->
                Stream.of("message_id", "attempts", "reason")
                    .map(field -> letter.get(field).asText())
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  void assertEachKeyInOrder() {
    Map<String, List<Integer>> byKey = new HashMap<>();
    candidate.requests.forEach(
        request ->
            byKey
                .computeIfAbsent(request.header("ce-partitionkey"), key -> new ArrayList<>())
                .add(request.number()));
    assertThat(byKey.values())
        .anyMatch(numbers -> Set.copyOf(numbers).size() > 1)
        .allSatisfy(numbers -> assertThat(numbers).isSorted());
  }

  @Override
  public void close() {
    route.close();
    candidate.close();
    shadow.close();
  }
}
