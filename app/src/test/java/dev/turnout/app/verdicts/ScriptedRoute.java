package dev.turnout.app.verdicts;

import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.redis.ListFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** One kind's producer and three consumers, with their queues, logs and database. */
final class ScriptedRoute implements AutoCloseable {
  private static final List<String> SIDES = List.of("legacy", "shadow", "candidate");

  /** No limit is written: only the times are shortened. */
  private static final String ROUTE =
      """
      source: NAME
      legacy: {queue: NAME.legacy, dlq: NAME.legacy.dlq, outcomes: NAME.legacy.jsonl}
      shadow: {queue: NAME.shadow, dlq: NAME.shadow.dlq, outcomes: NAME.shadow.jsonl}
      candidate: {queue: NAME.candidate, dlq: NAME.candidate.dlq, outcomes: NAME.candidate.jsonl}
      key: customer
      share: 100
      mirror: 100
      plan: {steps: [shadow, 50, 100], hold: 5s}
      abort:
        every: 1s
        maturity: 4s
      """;

  private static final String INVARIANT =
      """
        invariants:
          booked: {database: "sqlite:NAME.db", query: SELECT customer FROM invoices WHERE NOT booked}
      """;
  private static final String ROWS =
      """
      rows:
        invoices:
          legacy: {database: "sqlite:NAME.db", table: invoices}
          shadow: {database: "sqlite:NAME.db", table: shadow_invoices}
          key: [customer, number]
      """;

  final Kind kind;
  private final ListFixture broker;
  private final Path folder;
  private final Connection database;
  private int published;
  private int live;

  ScriptedRoute(Kind kind, ListFixture broker, Path folder) throws SQLException {
    this.kind = kind;
    this.broker = broker;
    this.folder = folder;
    database = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve(kind.name() + ".db"));
    try (Statement sql = database.createStatement()) {
      sql.execute("PRAGMA journal_mode = WAL");
      sql.execute("PRAGMA synchronous = OFF");
      for (String table : List.of("invoices", "shadow_invoices")) {
        sql.execute(
            "CREATE TABLE " + table + " (customer TEXT, number INT, cents INT, booked INT)");
      }
    }
    database.setAutoCommit(false);
  }

  /** Its entry under {@code routes}. */
  String yaml() {
    String tables =
        switch (kind.tables()) {
          case NOTHING -> "";
          case ROWS -> ROWS;
          case INVARIANT -> INVARIANT;
        };
    String keys = broker.routeYaml() + "\n" + (ROUTE + tables).replace("NAME", kind.name());
    return (kind.name() + ":\n" + keys.indent(2)).indent(2);
  }

  void publish(int count) {
    broker.add(
        kind.name(),
        IntStream.range(published, published + count).mapToObj(n -> new Order(n).body()).toList());
    published += count;
  }

  /** Each side takes what waits in its queue, and works it off. */
  void consume() throws IOException, SQLException {
    for (String side : SIDES) {
      String queue = kind.name() + "." + side;
      List<Handling> done = new ArrayList<>();
      for (String body : broker.take(queue)) {
        done.add(handle(side, new Order(TestMessage.numberIn(body))));
      }
      if (kind.tables() != Kind.Tables.NOTHING) {
        invoice(side.equals("shadow") ? "shadow_invoices" : "invoices", done);
      }
      Files.writeString(
          folder.resolve(queue + ".jsonl"),
          String.join("", done.stream().map(Handling::lines).toList()),
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
      List<String> dead =
          done.stream().filter(work -> work.deadLettered).map(work -> work.order.body()).toList();
      if (!dead.isEmpty()) {
        broker.add(queue + ".dlq", dead);
      }
    }
  }

  private Handling handle(String side, Order order) {
    live += side.equals("candidate") ? 1 : 0;
    Handling work = new Handling(side, order, live);
    kind.habit().accept(work);
    if (!side.equals("legacy")) {
      kind.fault().accept(work);
    }
    return work;
  }

  private void invoice(String table, List<Handling> done) throws SQLException {
    try (PreparedStatement insert =
        database.prepareStatement("INSERT INTO " + table + " VALUES (?, ?, ?, ?)")) {
      for (Handling work : done) {
        if (work.invoiced != null) {
          insert.setString(1, work.order.customer());
          insert.setInt(2, work.order.number());
          insert.setInt(3, work.invoiced);
          insert.setBoolean(4, work.booked);
          insert.executeUpdate();
        }
      }
    }
    database.commit();
  }

  @Override
  public void close() throws SQLException {
    database.close();
  }
}
