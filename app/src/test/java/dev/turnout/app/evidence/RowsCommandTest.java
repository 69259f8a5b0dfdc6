package dev.turnout.app.evidence;

import static dev.turnout.testkit.tables.TestDatabase.Kind.MARIADB;
import static dev.turnout.testkit.tables.TestDatabase.Kind.POSTGRESQL;
import static dev.turnout.testkit.tables.TestDatabase.Kind.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.tables.DatabaseServer;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * One router's traffic, half of it live on the candidate and half mirrored, against real tables.
 */
class RowsCommandTest {
  private static final TableFixture JOBS = new TableFixture(SQLITE.create());
  private static final TestRoute ROUTE = new TestRoute(JOBS);
  private static final Turnout TURNOUT = ROUTE.turnout;
  private static final String EMAIL = "ann@example.com";
  private static List<TestMessage> mirrored;
  private static List<TestMessage> live;

  @BeforeAll
  static void routeAndReport() {
    ROUTE.configure(50, 100).start();
    List<TestMessage> samples = ROUTE.publish(400);
    live = TestRoute.between(0, 50, samples);
    mirrored = TestRoute.between(50, 100, samples);
    ROUTE.awaitAll();
    ROUTE.awaitIn(mirrored, ROUTE.shadow);
    report("legacy", mirrored);
    report("shadow", mirrored);
    report("candidate", live);
    TURNOUT.router().stop();
  }

  @AfterAll
  static void stop() {
    ROUTE.close();
  }

  private static void report(String side, List<TestMessage> samples) {
    String lines =
        samples.stream()
            .map(
                sample ->
                    """
                    {"message_id":"%s","trace_id":"t-%s","outcome":"success","duration_ms":8,"db_ms":5,\
                    "effects":[{"type":"email","to":"%s"}],"rows":{"invoices":[{"order_id":%s,\
                    "total":"%s","email":"%3$s","paid":true,"due":"2027-01-31T15:05:00+01:00"}]}}
                    """
                        .formatted(sample.id(), sample.id(), EMAIL, sample.key(), total(sample)))
            .collect(Collectors.joining());
    HttpRequest.Builder post =
        TURNOUT
            .request("/api/routes/orders/" + side + "/outcomes")
            .POST(HttpRequest.BodyPublishers.ofString(lines));
    assertThat(TURNOUT.send(post).statusCode()).isEqualTo(200);
  }

  private static String total(TestMessage sample) {
    return (7700 + sample.number()) + ".25";
  }

  private static TestDatabase invoices(TestDatabase.Kind kind, List<TestMessage> samples) {
    TestDatabase database = kind.create();
    database.execute(
        "CREATE TABLE invoices (order_id BIGINT, total DECIMAL(12, 2), email VARCHAR(60), paid BOOLEAN, due %s)"
            .formatted(database.wallClock()));
    database.execute(
        samples.stream()
            .map(
                s ->
                    "(%s, %s, '%s', TRUE, '2027-01-31 14:05:00')"
                        .formatted(s.key(), total(s), EMAIL))
            .collect(Collectors.joining(", ", "INSERT INTO invoices VALUES ", "")));
    return database;
  }

  private static TestDatabase legacyTable(TestDatabase.Kind kind) {
    return invoices(kind, Stream.concat(mirrored.stream(), live.stream()).toList());
  }

  private static void configure(TestDatabase legacy, String shadow) {
    ROUTE.configure(
        50,
        100,
        "rows: {invoices: {legacy: {database: \"%s\", table: invoices}, shadow: {%stable: invoices}, key: [order_id]}}"
            .formatted(legacy.url(), shadow));
  }

  private static JsonNode compare(int exit) {
    return TURNOUT.command("compare", "--json").assertExit(exit).json().at("/routes/orders");
  }

  static Stream<List<TestDatabase.Kind>> pairings() {
    return Stream.of(
        List.of(POSTGRESQL, MARIADB), List.of(MARIADB, SQLITE), List.of(SQLITE, POSTGRESQL));
  }

  @ParameterizedTest
  @MethodSource("pairings")
  void findsExactlyWhatWasPlantedAndMasksIt(List<TestDatabase.Kind> kinds) throws IOException {
    TestDatabase shadow = invoices(kinds.get(1), mirrored);
    configure(legacyTable(kinds.get(0)), "database: \"" + shadow.url() + "\", ");
    JsonNode same = compare(0);
    assertThat(same.get("findings")).isEmpty();
    assertThat(same.at("/rows/invoices/matched").asInt()).isEqualTo(mirrored.size());
    assertThat(same.at("/effects/matched").asInt()).isEqualTo(mirrored.size());

    List<String> faults =
        List.of(
            "UPDATE invoices SET total = ROUND(total + 0.01, 2)",
            "UPDATE invoices SET email = UPPER(email)",
            "UPDATE invoices SET due = '2027-01-31 16:05:00'",
            "DELETE FROM invoices",
            "INSERT INTO invoices SELECT * FROM invoices");
    for (int i = 0; i < faults.size(); i++) {
      shadow.execute(faults.get(i) + " WHERE order_id = " + mirrored.get(i).key());
    }
    Command command =
        TURNOUT
            .command("compare", "--json", "--html", "r.html", "--markdown", "r.md")
            .assertExit(1);
    JsonNode rows = command.json().at("/routes/orders/rows/invoices");
    assertThat(Stream.of("mismatched", "only_legacy", "only_shadow").map(n -> rows.get(n).asInt()))
        .containsExactly(3, 1, 1);
    assertThat(rows.findValuesAsText("cause"))
        .containsExactly("time_offset", "case_or_whitespace", "rounding");
    assertThat(rows.at("/differences/2/examples/0/trace_id").asText())
        .isEqualTo("t-" + mirrored.get(0).id());
    String html = Files.readString(TURNOUT.folder().resolve("r.html"));
    String markdown = Files.readString(TURNOUT.folder().resolve("r.md"));
    assertThat(command.out() + command.err() + html + markdown)
        .doesNotContainIgnoringCase("example.com")
        .doesNotContain(total(mirrored.get(0)), DatabaseServer.PASSWORD);

    JsonNode fixture =
        TURNOUT.command("export", "orders", mirrored.get(1).id()).assertExit(0).json();
    assertThat(fixture.at("/rows/invoices").findValuesAsText("email"))
        .containsExactly(EMAIL, "ANN@EXAMPLE.COM");
  }

  @ParameterizedTest
  @EnumSource
  void passesReportedRowsUntilTheLiveCandidateWritesCents(TestDatabase.Kind kind) {
    TestDatabase shop = legacyTable(kind);
    configure(shop, "");
    JsonNode rows = compare(0).at("/rows/invoices");
    assertThat(rows.get("matched").asInt()).isEqualTo(mirrored.size());
    assertThat(rows.at("/split/candidate_rows").asInt()).isEqualTo(live.size());

    shop.execute(
        live.stream()
            .map(TestMessage::key)
            .collect(
                Collectors.joining(
                    ",", "UPDATE invoices SET total = total * 100 WHERE order_id IN (", ")")));
    assertThat(compare(1).at("/rows/invoices/split/flags").findValuesAsText("kind"))
        .containsExactly("scale");
  }
}
