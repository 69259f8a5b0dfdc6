package dev.turnout.app.evidence;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.InProcess;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.messages.Job;
import dev.turnout.messages.PlainMessage;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Forgets a key beside a running router, and searches the stored bytes for what it held. */
class ForgetCommandTest {
  private static final String KEY = "4711000815";
  private static final String EMAIL = "ann@example.com";
  private static final String OTHERS = "bo@example.com";

  private final TableFixture jobs = new TableFixture(TestDatabase.Kind.SQLITE.create());
  private final TestRoute route = new TestRoute(jobs);
  private final Path folder = route.turnout.folder();

  @AfterEach
  void stop() {
    route.close();
  }

  @ParameterizedTest
  @CsvSource({"SQLITE, false", "POSTGRESQL, false", "SQLITE, true"})
  void leavesNoTraceOfTheKeyAndTheAbortStands(TestDatabase.Kind kind, boolean encrypted) {
    TestDatabase database = kind.create();
    String storeKey = encrypted ? "\nstore_key: " + "k3".repeat(20) : "";
    route
        .turnout
        .configure(route.yaml(0, 100) + "store: \"" + database.url() + "\"" + storeKey)
        .start();
    List<TestMessage> all =
        IntStream.range(0, 200)
            .mapToObj(n -> new TestMessage(9000 + n, n < 60 ? KEY : "1" + n))
            .toList();
    route.deliveries.published(all);
    jobs.publish(route.source, all);
    route.awaitIn(all, route.shadow);
    post("legacy", lines(all, "1.50"));
    post("shadow", lines(all, "150") + "{\"message_id\":\"x\",\"outcome\":\"" + EMAIL + "\"}\n");
    turnout("rollback", "orders", "--reason", "customer " + KEY + " complained");
    try (Store store = new Store(ConfigFile.load(route.turnout.file()).store())) {
      Job job = new Job("order.paid", "parked-1", 1, KEY, null);
      store.parked().add("orders", Side.LEGACY, "too large", PlainMessage.of(EMAIL), job);
    }
    Waits.forThat("the ledger and the copies are stored")
        .until(
            () ->
                turnout("compare", "--json")
                            .json()
                            .at("/routes/orders/pairs/both_succeeded")
                            .asInt()
                        == 199
                    && database.column("SELECT id FROM inert_copies").size() == 200);
    String report = folder.resolve("reports/report-2001-01-01").toString();
    Command before =
        turnout(
            "compare",
            "--json",
            "--show-values",
            "--html",
            report + ".html",
            "--markdown",
            report + ".md");
    Scratch.write(Path.of(report + ".json"), before.assertExit(ExitCode.ABORT).out());
    assertThat(bytesOf(database) + entries()).contains(KEY, EMAIL, "m-9001");
    assertThat(Path.of(report + ".html")).content().contains(EMAIL);

    Command first = turnout("forget", "orders", "--key", KEY, "--json").assertExit(4);
    Command second =
        turnout("forget", "orders", "--key", KEY, "--delete-parked", "--reason", "request 83");

    assertThat(Stream.of("messages", "outcomes", "copies", "parked").map(first.json()::get))
        .extracting(JsonNode::asInt)
        .containsExactly(60, 120, 60, 0);
    assertThat(first.err()).contains("1 parked message", "--delete-parked");
    assertThat(second.assertExit(0).out()).contains("1 parked message", "backups");
    assertThat(bytesOf(database) + entries()).contains(OTHERS).doesNotContain(KEY, EMAIL, "m-9001");
    for (String extension : List.of(".json", ".html", ".md")) {
      assertThat(Path.of(report + extension))
          .content()
          .containsIgnoringCase("abort")
          .doesNotContain(KEY, EMAIL, "m-9001");
    }
    assertThat(turnout("history").out()).contains("one key's 60 messages", "request 83");
    JsonNode after = turnout("compare", "--json").assertExit(ExitCode.ABORT).json();
    assertThat(after.at("/routes/orders/checks/0/observed"))
        .isEqualTo(before.json().at("/routes/orders/checks/0/observed"));
    assertThat(turnout("status", "--json").json().at("/routes/orders/latched").asBoolean())
        .isTrue();
    assertThat(turnout("forget", "orders", "--key", "7", "--reason", "for 7").assertExit(2).err())
        .contains("--reason names the key");
    assertThat(
            turnout("forget", "orders", "--key", "m" + (char) 0xFFFD + "ller").assertExit(2).err())
        .contains("LC_ALL");
    route.publish(10);
    route.awaitAll();
  }

  /** Only the key's messages have {@code sum}, and one of them fails with its address. */
  private static String lines(List<TestMessage> messages, String sum) {
    String line =
        """
        {"message_id":"%s","outcome":"%s","error_type":%s,"rows":{"users":[{"email":"%4$s"}]},\
        "effects":[{"type":"email","to":"%4$s","sum":"%4$s owes %5$s"}]}
        """;
    return messages.stream()
        .map(
            message -> {
              boolean own = message.key().equals(KEY);
              boolean fails = message.number() == 9000;
              return line.formatted(
                  message.id(),
                  fails ? "failed" : "success",
                  fails ? "\"No user " + EMAIL + "\"" : null,
                  own ? EMAIL : OTHERS,
                  own ? sum : "1");
            })
        .collect(Collectors.joining());
  }

  private void post(String side, String lines) {
    HttpRequest.Builder post =
        route
            .turnout
            .request("/api/routes/orders/" + side + "/outcomes")
            .POST(HttpRequest.BodyPublishers.ofString(lines));
    assertThat(route.turnout.send(post).statusCode()).isIn(200, 422);
  }

  /** The blocks' entries, decrypted. */
  private String entries() {
    StringBuilder all = new StringBuilder();
    try (Store store = new Store(ConfigFile.load(route.turnout.file()).store())) {
      store.evidence().after("orders", 0).pages().stream()
          .flatMap(page -> store.evidence().read(page).stream())
          .forEach(block -> block.forEach(e -> all.append(new String(e.toBytes(), ISO_8859_1))));
    }
    return all.toString();
  }

  private Command turnout(String... arguments) {
    return InProcess.turnout(folder, arguments);
  }

  /** The store's files. PostgreSQL compresses large values in them, so those are added plain. */
  private static String bytesOf(TestDatabase database) {
    if (database.kind() == TestDatabase.Kind.SQLITE) {
      // In another process, since closing the file here would drop this one's locks on it.
      return Command.run("sh", "-c", "cat \"$0\"* | tr -cd '[:print:]'", database.name()).out();
    }
    database.execute("CHECKPOINT");
    return String.join(
        "",
        database.column(
            """
            SELECT encode(pg_read_binary_file(pg_relation_filepath(oid)), 'escape') FROM pg_class
            WHERE oid >= 16384 AND pg_relation_filepath(oid) IS NOT NULL
            UNION ALL SELECT encode(data, 'escape') FROM blocks
            """));
  }
}
