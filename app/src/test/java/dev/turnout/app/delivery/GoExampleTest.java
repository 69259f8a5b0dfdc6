package dev.turnout.app.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Command;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Moves the tutorial's Laravel job to the Go endpoint, which has a folder of its own. */
class GoExampleTest {
  private static final Path EXAMPLE = Scratch.checkout().resolve("examples/invoices");

  private final Turnout turnout = new Turnout();
  private final Map<String, String> environment = new HashMap<>();
  private final List<Server> servers = new ArrayList<>();
  private final Path elsewhere = Scratch.folder("go");
  private final int livePort = Ports.free();
  private final int shadowPort = Ports.free();
  private TestDatabase database;

  @AfterEach
  void stop() {
    turnout.close();
    servers.forEach(Server::kill);
  }

  @Test
  void theHandlerIsShortAndKnowsNoQueue() throws IOException {
    assertThat(Files.readAllLines(EXAMPLE.resolve("go/invoice.go"))).hasSizeLessThan(60);
    assertThat(Files.readAllLines(EXAMPLE.resolve("go/go.mod")))
        .filteredOn(line -> line.contains("github.com"))
        .singleElement()
        .asString()
        .contains("lib/pq");
  }

  /** The test below builds without modules, and so would not notice. */
  @Test
  void goBuildFindsTheChecksumsOfTheRequiredVersion() throws IOException {
    String required =
        Files.readString(EXAMPLE.resolve("go/go.mod")).replaceFirst("(?s).*require ", "").strip();
    assertThat(Files.readAllLines(EXAMPLE.resolve("go/go.sum")))
        .map(line -> line.replaceFirst(" h1:\\S{44}$", ""))
        .containsExactly(required, required + "/go.mod");
  }

  @Test
  void goesFromShadowToAHundredPercentAndLosesNothingToKills() throws Exception {
    database = TestDatabase.Kind.POSTGRESQL.create();
    try (RedisServer redis = new RedisServer()) {
      setUp(redis);
      Server shadow = startGo(shadowPort, "-shadow", "-router=" + router());
      Server candidate = startGo(livePort);
      turnout.command("check").assertExit(0);

      order(200, "--wait");
      Waits.forThat("the shadow has a verdict")
          .pollInterval(Duration.ofSeconds(1))
          .until(() -> turnout.command("compare").exit() != 3);
      assertThat(turnout.command("compare").assertExit(0).out())
          .containsPattern("changes\\s+and\\s+calls\\s+of\\s+\\d{3}\\s+rewound");
      assertThat(elsewhere.resolve("mail")).doesNotExist();
      assertThat(Files.readAllLines(turnout.folder().resolve("payments.log")))
          .filteredOn(line -> line.endsWith(" Accepted"))
          .hasSize(200 + 1); // The test's own look at the port.

      turnout.command("mirror", "invoices", "0").assertExit(0);
      turnout.command("share", "invoices", "100").assertExit(0);
      turnout.awaitSplit(100, 0);
      shadow.kill();

      // Jobs then wait inside their transactions, so each kill meets running ones.
      try (Connection lock = database.connect()) {
        lock.setAutoCommit(false);
        TestDatabase.query(lock, "SELECT 1 FROM stock WHERE id = 7 FOR UPDATE");
        order(200);
        awaitBlockedJobs();
        candidate.kill();
        lock.rollback();
        TestDatabase.query(lock, "SELECT 1 FROM stock WHERE id = 8 FOR UPDATE");
        startGo(livePort);
        order(200);
        awaitBlockedJobs();
        turnout.router().kill();
      }
      assertThat(invoices()).isLessThan(600);
      turnout.start();
      turnout.router().awaitThat("every order has an invoice", () -> invoices() == 600);
    }

    assertThat(
            database.query(
                "SELECT count(*), sum(qty) - (SELECT sum(1000 - qty) FROM stock),"
                    + " sum(i.net_cents + vat_cents) - (SELECT sum(spent) FROM customers)"
                    + " FROM invoices i JOIN orders o ON o.id = order_id WHERE paid"))
        .containsExactly(List.of("585", "0", "0"));
    assertThat(turnout.folder().resolve("mail").toFile().list()).hasSize(200);
    assertThat(elsewhere.resolve("mail").toFile().list()).hasSize(400);
  }

  private void setUp(RedisServer redis) throws IOException {
    int payments = Ports.free();
    environment.putAll(
        Map.of(
            "REDIS_URL",
            redis.url(),
            "DATABASE_URL",
            database.url(),
            "PGSSLMODE",
            "disable",
            "PAYMENTS_URL",
            "http://127.0.0.1:" + payments,
            "JOBS_SECRET",
            "YSBtYWRlLXVwIGtleSBmb3IgdGhpcyB0ZXN0IGFsb25l"));
    environment.forEach(turnout::withEnvironment);
    environment.put("TURNOUT_ROUTE", "invoices");
    turnout.configure(
        Files.readString(EXAMPLE.resolve("go/turnout.yaml"))
            .replace("8491", Integer.toString(livePort))
            .replace("8492", Integer.toString(shadowPort)));

    ProcessBuilder build =
        process(EXAMPLE.resolve("go"), "go", "build", "-o", elsewhere + "/invoices");
    // The database driver comes from Debian's package.
    build
        .environment()
        .putAll(Map.of("GO111MODULE", "off", "GOPATH", "/usr/share/gocode", "CGO_ENABLED", "0"));
    Command.run(build).assertExit(0);

    Command.run(artisan("shop:setup")).assertExit(0);
    turnout.command("capture", "install", "invoices").assertExit(0);
    start(
            "payments",
            process(
                turnout.folder(), "php", "-S", "127.0.0.1:" + payments, EXAMPLE + "/payments.php"))
        .awaitPort(payments);
    start("laravel", artisan("queue:work", "--queue=invoices.legacy", "--sleep=0"));
    turnout.start();
  }

  private String router() {
    return "http://" + turnout.request("/").build().uri().getAuthority();
  }

  private Server startGo(int port, String... flags) {
    ProcessBuilder go = process(elsewhere, elsewhere + "/invoices", "-listen=127.0.0.1:" + port);
    go.command().addAll(List.of(flags));
    return start("go", go).awaitPort(port);
  }

  private void order(int count, String... flags) {
    ProcessBuilder orders = artisan("shop:orders", Integer.toString(count));
    orders.command().addAll(List.of(flags));
    Command.run(orders).assertExit(0);
  }

  private void awaitBlockedJobs() {
    String blocked =
        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE 'UPDATE stock%'";
    turnout
        .router()
        .awaitThat("a job waits for the lock", () -> !database.query(blocked).isEmpty());
  }

  private int invoices() {
    return Integer.parseInt(database.query("SELECT count(*) FROM invoices").get(0).get(0));
  }

  private ProcessBuilder artisan(String... arguments) {
    ProcessBuilder artisan = process(turnout.folder(), "php", EXAMPLE + "/laravel/artisan");
    artisan.command().addAll(List.of(arguments));
    return artisan;
  }

  private ProcessBuilder process(Path folder, String... command) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().putAll(environment);
    return builder;
  }

  private Server start(String name, ProcessBuilder process) {
    Server server = Server.start(process, turnout.folder().resolve(name + ".log"));
    servers.add(server);
    return server;
  }
}
