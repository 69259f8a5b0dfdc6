package dev.turnout.bench.rewind;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.common.Json;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.tables.ReplicatedDatabase;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.worker.Outcome;
import dev.turnout.worker.RunningWorker;
import dev.turnout.worker.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.jspecify.annotations.Nullable;

/** A shop on real servers whose billing job is being moved, with a route that has only capture. */
final class BillingShop implements AutoCloseable {
  /** The legacy consumer, and the database that it uses. */
  enum Stack {
    LARAVEL(TestDatabase.Kind.MARIADB),
    SYMFONY(TestDatabase.Kind.POSTGRESQL);

    final TestDatabase.Kind database;

    Stack(TestDatabase.Kind database) {
      this.database = database;
    }
  }

  static final String KEY = "a-made-up-key-for-the-billing-shop";
  private static final int LEGACY_WORKERS = 4;

  final Turnout turnout = new Turnout();
  final PaymentService payments = new PaymentService();
  final TestDatabase production;
  final TestDatabase sandbox;
  final FrameworkApp app;
  final boolean isPrivate;
  private final Stack stack;

  private final String source = "q" + UUID.randomUUID().toString().substring(0, 8);
  private final @Nullable ReplicatedDatabase replicated;
  private final List<Server> legacy = new ArrayList<>();
  private int placed;

  BillingShop(Stack stack, boolean onReplica, int share, int mirror) {
    this(stack, onReplica, share, mirror, false);
  }

  /** A private shop encrypts its store and recordings with {@link #KEY}, and hashes some fields. */
  BillingShop(Stack stack, boolean onReplica, int share, int mirror, boolean isPrivate) {
    this.stack = stack;
    this.isPrivate = isPrivate;
    replicated =
        onReplica ? ReplicatedDatabase.create(stack.database, schema(stack.database)) : null;
    production = replicated == null ? stack.database.create() : replicated.production();
    sandbox = replicated == null ? production : replicated.replica();
    if (replicated == null) {
      schema(stack.database).forEach(production::execute);
    }
    app =
        application()
            .with("DATABASE_URL", production.url())
            .with("TURNOUT_ROUTE", "orders")
            .with("TURNOUT_CAPTURE_KEY", isPrivate ? KEY : "")
            .with("PAYMENTS_URL", payments.url());
    turnout
        .configure(yaml(share, mirror))
        .command("capture", "install", "orders", "--insert-ids-checked")
        .assertExit(0);
  }

  static List<String> schema(TestDatabase.Kind kind) {
    String id =
        kind == TestDatabase.Kind.MARIADB ? "INT AUTO_INCREMENT PRIMARY KEY" : "SERIAL PRIMARY KEY";
    return List.of(
        "CREATE TABLE customers (id INT PRIMARY KEY, email VARCHAR(80) NOT NULL, balance_cents INT NOT NULL, updated_at TIMESTAMP(0) NULL)",
        "CREATE TABLE stock (id INT PRIMARY KEY, qty INT NOT NULL, price_cents INT NOT NULL)",
        "CREATE TABLE invoices (id "
            + id
            + ", customer_id INT NOT NULL, order_id INT NOT NULL UNIQUE, number INT NOT NULL, total_cents INT NOT NULL, charge_id VARCHAR(60), due_on DATE NOT NULL, created_at TIMESTAMP(0) NULL, FOREIGN KEY (customer_id) REFERENCES customers (id))",
        "CREATE TABLE invoice_lines (id "
            + id
            + ", invoice_id INT NOT NULL, stock_id INT NOT NULL, qty INT NOT NULL, price_cents INT NOT NULL, FOREIGN KEY (invoice_id) REFERENCES invoices (id))",
        "CREATE TABLE failed_jobs (id "
            + id
            + ", uuid VARCHAR(40), connection TEXT, queue TEXT, payload TEXT, exception TEXT, failed_at TIMESTAMP NULL)",
        "CREATE INDEX by_customer ON invoices (customer_id)",
        "CREATE INDEX by_invoice ON invoice_lines (invoice_id)",
        "INSERT INTO customers VALUES "
            + rows(
                Order.CUSTOMERS + 1,
                n -> n + ", 'c" + n + "@example.com', 0, '2024-01-01 00:00:00'"),
        "INSERT INTO stock VALUES "
            + rows(Order.PRODUCTS, n -> n + ", 1000000, " + (250 + 37 * n)));
  }

  private static String rows(int count, IntFunction<String> values) {
    return IntStream.rangeClosed(1, count)
        .mapToObj(values)
        .collect(Collectors.joining("), (", "(", ")"));
  }

  private FrameworkApp application() {
    RedisServer redis = RedisServer.shared();
    if (stack == Stack.LARAVEL) {
      return FrameworkApp.laravel(TestDatabase.Kind.SQLITE.create())
          .with("QUEUE_CONNECTION", "redis")
          .with("QUEUE", source)
          .with("REDIS_PORT", redis.port());
    }
    return FrameworkApp.symfony(production)
        .with("MESSENGER_DSN", redis.url() + "/" + source)
        .with("SERIALIZER", "json");
  }

  /** Each of Symfony's workers on a Redis stream needs a name of its own. */
  private String sides(String consumer) {
    return Json.write(
        Map.of(
            queue("legacy"),
            "%s/%s/symfony/%s".formatted(RedisServer.shared().url(), queue("legacy"), consumer)));
  }

  String queue(String side) {
    return source + "." + side;
  }

  private String yaml(int share, int mirror) {
    String sides =
        Stream.of("legacy", "candidate", "shadow")
            .map(
                side ->
                    "    %s: {queue: %s, outcomes: '%s/*.jsonl'}"
                        .formatted(side, queue(side), app.outcomeFolder(queue(side))))
            .collect(Collectors.joining("\n"));
    return """
        routes:
          orders:
            broker: %s
            %s
            source: %s
            key: customerId
            share: %d
            mirror: %d
            abort: {duration: {p95: 10s}}
            capture: {database: "%s", sandbox: "%s"%s}
        %s
        """
        .formatted(
            RedisServer.shared().url(),
            stack == Stack.LARAVEL
                ? "format: laravel\n    prefix: shop_database_"
                : "format: symfony",
            source,
            share,
            mirror,
            production.url(),
            sandbox.url(),
            isPrivate ? ", key: " + KEY : "",
            isPrivate
                ? sides
                    + "\n    hash: {key: %s, route_key: true, fields: [email, mail.to, charge_id, body.order]}\nstore_key: %1$s"
                        .formatted(KEY)
                : sides);
  }

  void startLegacy() {
    for (int i = 0; i < LEGACY_WORKERS; i++) {
      legacy.add(
          stack == Stack.LARAVEL
              ? app.startWorker(
                  "--queue=" + queue("legacy"), "--sleep=0.05", "--memory=512", "--quiet")
              : app.with("SIDES", sides("worker" + i))
                  .startWorker(queue("legacy"), "--sleep=0.05"));
    }
  }

  void stopLegacy() {
    legacy.forEach(Server::kill);
  }

  /** Multiplies the journal by recordings of other messages and keys. */
  void padJournal(int times) {
    String entries = production.column("SELECT MAX(id) FROM turnout_journal").get(0);
    String messages = production.column("SELECT MAX(id) FROM turnout_messages").get(0);
    for (int copy = 1; copy < times; copy++) {
      production.execute(
          "INSERT INTO turnout_messages (message, route, key_hash, job_type, side, purpose, written_at) SELECT LEFT(MD5(CONCAT(message, %1$s)), 16), route, LEFT(MD5(CONCAT(key_hash, %1$s)), 16), job_type, side, purpose, written_at FROM turnout_messages WHERE id <= %2$s"
              .formatted(copy, messages));
      production.execute(
          "INSERT INTO turnout_journal (message, attempt, written_at, table_name, old_row, new_row, outcome, changes, calls, key_hash) SELECT LEFT(MD5(CONCAT(message, %1$s)), 16), attempt, written_at, table_name, old_row, new_row, outcome, changes, calls, LEFT(MD5(CONCAT(key_hash, %1$s)), 16) FROM turnout_journal WHERE id <= %2$s ORDER BY id"
              .formatted(copy, entries));
    }
    await(
        "the router has noticed",
        () ->
            sandbox
                .column(
                    "SELECT COUNT(*) FROM turnout_routes WHERE listed_until = (SELECT MAX(id) FROM turnout_journal) AND listed_until > "
                        + (times - 1) * Long.parseLong(entries) / 2)
                .equals(List.of("1")));
    if (replicated != null) {
      replicated.caughtUp();
    }
  }

  /** Starts the port on that side's queue. It counts the messages that it has finished. */
  RunningWorker startPort(
      String side, String version, IntFunction<@Nullable PlantedBug> bugs, AtomicInteger finished) {
    boolean shadow = side.equals("shadow");
    Worker worker =
        Worker.named("billing")
            .environment(Map.of("TURNOUT_CAPTURE_KEY", isPrivate ? KEY : ""))
            .set("broker", RedisServer.shared().url())
            .set("format", stack.name().toLowerCase(Locale.ROOT))
            .set(shadow ? "shadow_queue" : "live_queue", queue(side))
            .set("dlq", queue("failed"))
            .set("key", "customerId")
            .set("database", (shadow ? sandbox : production).url())
            .set("route", "orders")
            .set("version", version)
            .set("outcomes", requireNonNull(app.outcomeFolder(side).getParent()).toString())
            .handle("App\\Billing\\BillOrder", Order.class, new BillingPort(payments.url(), bugs))
            .onOutcome(
                outcome -> finished.addAndGet(outcome.result() == Outcome.Result.RETRY ? 0 : 1));
    return (stack == Stack.LARAVEL ? worker.set("prefix", "shop_database_") : worker).start();
  }

  void place(int count, boolean hot) {
    List<Order> orders =
        IntStream.range(placed, placed + count)
            .mapToObj(number -> Order.numbered(number, hot))
            .toList();
    placed += count;
    app.run(
        "demo:bill",
        Scratch.write(Scratch.folder("orders").resolve("orders.json"), Json.write(orders))
            .toString());
  }

  /** Waits until every order that is not declined has its invoice. */
  void awaitInvoices() {
    long expected =
        IntStream.range(0, placed)
            .filter(number -> !Order.isDeclined(Order.FIRST + number))
            .count();
    await(
        "every order is billed",
        () ->
            production
                .column("SELECT COUNT(*) FROM invoices")
                .equals(List.of(Long.toString(expected))));
  }

  void await(String what, Callable<Boolean> condition) {
    try {
      Waits.forThat(what)
          .pollInterval(Duration.ofMillis(200))
          .atMost(Waits.LIMIT.plusMillis(100L * placed))
          .until(condition);
    } catch (ConditionTimeoutException e) {
      throw new AssertionError(
          "Gave up waiting until "
              + what
              + ":\n"
              + turnout.log()
              + (legacy.isEmpty() ? "" : legacy.get(0).log()),
          e);
    }
  }

  /** The route's report, once it has all those outcomes of the shadow's. */
  JsonNode report(Predicate<JsonNode> complete) {
    return Waits.forThat("the report is complete")
        .pollInterval(Duration.ofSeconds(1))
        .until(() -> turnout.command("compare", "--json").json().at("/routes/orders"), complete);
  }

  JsonNode reportOfAll() {
    return report(
        route ->
            Stream.of("matched", "mismatched", "not_comparable")
                    .mapToInt(count -> route.path("changes").path(count).asInt())
                    .sum()
                >= placed);
  }

  /** The sandbox's rows, apart from capture's own, once it has caught up. */
  List<String> sandboxContents() {
    if (replicated != null) {
      replicated.caughtUp();
    }
    return contents(sandbox);
  }

  static List<String> contents(TestDatabase database) {
    return Stream.of("customers", "stock", "invoices", "invoice_lines")
        .map(table -> database.query("SELECT * FROM " + table + " ORDER BY id").toString())
        .toList();
  }

  @Override
  public void close() {
    stopLegacy();
    turnout.close();
    payments.close();
    if (replicated != null) {
      replicated.close();
    }
  }
}
