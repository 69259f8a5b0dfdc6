package dev.turnout.app.docs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** One running router, held to the OpenAPI file, the metrics' page, the alerts and Grafana. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class HttpApiTest {
  private static final ObjectNode API =
      Configurations.tree(Configurations.read("docs/openapi.yaml"));
  private static final Pattern METRIC = Pattern.compile("turnout_[a-z_]+");
  private static final String ROUTE = "/api/routes/orders/";

  private final TableFixture broker = new TableFixture(TestDatabase.Kind.SQLITE.create());
  private final TestRoute route = new TestRoute(broker);
  private final Turnout turnout = route.turnout;
  private final Set<String> called = new TreeSet<>();

  @BeforeAll
  void start() {
    route
        .configure(50, 0, "abort: {queue_age: 1h, every: 200ms}", "plan: {steps: [50, 100]}")
        .start();
    turnout.awaitSplit(50, 0);
    route.publish(20);
    turnout
        .router()
        .awaitThat(
            "a queue's age is judged",
            () -> turnout.metric("turnout_limit_used_ratio", "queue_age") > 0);
  }

  @AfterAll
  void stop() {
    route.close();
  }

  /** Flagger rolls back when a rollout hook fails, but only when a rollback hook succeeds. */
  @Test
  void theDocumentedGatesWorkFromAnotherNamespaceAndFailSafe() {
    String page = Configurations.read("docs/http.md");

    ObjectNode gates = JsonNodeFactory.instance.objectNode();
    Pattern.compile("```yaml\n(.*?)```", Pattern.DOTALL)
        .matcher(page)
        .results()
        .forEach(block -> gates.setAll(Configurations.tree(block.group(1))));

    assertThat(gates.findValuesAsText("url"))
        .hasSize(4)
        .allMatch(url -> url.contains("turnout.shop.svc:8480" + ROUTE + "verdict"));
    assertThat(gates.path("webhooks").findValuesAsText("type"))
        .containsExactly("rollout", "confirm-promotion", "rollback");
    assertThat(gates.at("/webhooks/0/url").asText()).endsWith("?expect=pass,inconclusive");
  }

  @Test
  void everyOperationAnswersAsDescribed() {
    Stream.of("/healthz", "/readyz", "/metrics", "/api/status")
        .forEach(path -> call("GET", path, "", 200));
    assertThat(call("GET", ROUTE + "status", "", 200).at("/routes/orders/effective_share").asInt())
        .isEqualTo(50);
    assertThat(call("GET", ROUTE + "verdict", "", 200).path("verdict").asText())
        .isEqualTo("inconclusive");
    String flagger = "{\"name\":\"jvm\",\"namespace\":\"shop\",\"phase\":\"Progressing\"}";
    call("POST", ROUTE + "verdict", flagger, 412);
    call("POST", ROUTE + "verdict?expect=pass,inconclusive", flagger, 200);
    call("POST", ROUTE + "verdict?expect=abort", flagger, 412);
    call("POST", ROUTE + "verdict?expect=passed", flagger, 400);
    call("POST", ROUTE + "legacy/outcomes", "{\"outcome\":\"success\"}", 200);
    call("POST", ROUTE + "legacy/outcomes", "{\"outcome\":\"fine\"}", 422);
    call("POST", "/api/outcomes", "", 400);
    call("POST", "/api/outcomes?queue=mail", "{\"outcome\":\"success\"}", 409);
    call("POST", ROUTE + "calls", "", 400);
    call("POST", "/api/routes/ordrs/rollback", "", 404);
    call("GET", ROUTE + "history?limit=0", "", 400);

    assertThat(
            call("POST", ROUTE + "rollback", "{\"reason\":\"a cent off\"}", 200)
                .path("changed")
                .asBoolean())
        .isTrue();
    turnout.awaitSplit(0, 0);
    assertThat(call("POST", ROUTE + "rollback", "not JSON", 200).path("changed").asBoolean())
        .isFalse();
    call("POST", ROUTE + "verdict?expect=abort", flagger, 200);
    call("POST", ROUTE + "verdict?expect=pass,inconclusive", flagger, 412);
    assertThat(call("GET", "/api/status", "", 200).at("/routes/orders/verdict").asText())
        .isEqualTo("abort");
    Waits.forThat("the metric agrees")
        .until(() -> turnout.metric("turnout_verdict", "verdict=\"abort\"") == 1);
    assertThat(call("GET", ROUTE + "history", "", 200).findValuesAsText("text"))
        .anyMatch(text -> text.contains("over HTTP: a cent off"));
    assertThat(call("POST", ROUTE + "resume", "", 200).path("latched").asBoolean()).isFalse();
    turnout.awaitSplit(50, 0);

    assertThat(called).containsExactlyInAnyOrderElementsOf(API.findValuesAsText("operationId"));
  }

  @Test
  void metricsPassPromtoolAndAreThoseThatTheManualAlertsAndDashboardName() throws IOException {
    route.publish(20);
    String metrics =
        Waits.forThat("a limit is judged")
            .until(
                () -> turnout.get("/metrics").body(),
                body -> body.contains("turnout_limit_used_ratio{"));
    Path file = Files.writeString(turnout.folder().resolve("metrics"), metrics);
    Command.run(new ProcessBuilder("promtool", "check", "metrics").redirectInput(file.toFile()))
        .assertExit(0);

    assertThat(metrics.lines()).allMatch(line -> line.matches("(# \\w+ )?turnout_.*"));
    assertThat(metricsIn(metrics))
        .isEqualTo(metricsIn(Configurations.read("docs/monitoring.md")))
        .containsAll(metricsIn(Configurations.read("integrations/prometheus/alerts.yaml")))
        .containsAll(metricsIn(Configurations.read("integrations/grafana/turnout.json")));
  }

  @Test
  void theDashboardsQueriesParse() throws IOException {
    List<Map<String, String>> rules =
        Configurations.JSON
            .readTree(Configurations.read("integrations/grafana/turnout.json"))
            .findValuesAsText("expr")
            .stream()
            .map(
                query ->
                    Map.of(
                        "record", "panel:query", "expr", query.replace("$__rate_interval", "1m")))
            .toList();
    Path file = turnout.folder().resolve("rules.yaml");
    Configurations.JSON.writeValue(
        file.toFile(), Map.of("groups", List.of(Map.of("name", "panels", "rules", rules))));

    assertThat(rules).isNotEmpty();
    Command.run("promtool", "check", "rules", "--lint=none", file.toString()).assertExit(0);
  }

  private static Set<String> metricsIn(String text) {
    return METRIC
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private JsonNode call(String method, String path, String body, int status) {
    HttpResponse<String> response =
        turnout.send(
            turnout.request(path).method(method, HttpRequest.BodyPublishers.ofString(body)));
    assertThat(response.statusCode())
        .as("%s %s: %s", method, path, response.body())
        .isEqualTo(status);

    String template =
        path.replaceFirst("\\?.*", "")
            .replaceFirst("routes/\\w+", "routes/{route}")
            .replace("legacy", "{side}");
    JsonNode operation = API.get("paths").get(template).get(method.toLowerCase(Locale.ROOT));
    called.add(operation.get("operationId").asText());
    JsonNode responses = operation.get("responses");
    JsonNode described = responses.get(responses.has("" + status) ? "" + status : "default");
    if (described.has("$ref")) {
      described = API.at(described.get("$ref").asText().substring(1));
    }
    if (!(described.at("/content/application~1json/schema").deepCopy()
        instanceof ObjectNode schema)) {
      return Configurations.JSON.nullNode();
    }
    schema.set("components", API.get("components"));
    JsonNode answer = new Command(0, response.body(), "").json();
    assertThat(
            SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(schema)
                .validate(answer))
        .as(path)
        .isEmpty();
    return answer;
  }
}
