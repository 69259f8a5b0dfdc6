package dev.turnout.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.sun.net.httpserver.HttpServer;
import dev.turnout.connections.Url;
import dev.turnout.spring.shadow.ShadowFirewall;
import dev.turnout.spring.shop.Note;
import dev.turnout.spring.shop.Notes;
import dev.turnout.spring.shop.Services;
import dev.turnout.spring.shop.Shop;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jooq.DSLContext;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** The shop as a worker on RabbitMQ, with a database and an HTTP service of its own. */
final class RunningShop implements AutoCloseable {
  final String queue = "shop." + UUID.randomUUID();
  final TestDatabase database;
  final List<String> requests = new CopyOnWriteArrayList<>();
  final ConfigurableApplicationContext context;
  final Path outcomes = Scratch.folder("outcomes");
  private final HttpServer service;
  private final Connection rabbit = RabbitServer.shared().connect();
  final Channel channel;

  /**
   * @param mode the property that names the queue
   */
  RunningShop(TestDatabase.Kind kind, String mode, String... more) throws IOException {
    database = kind.create();
    database.execute("CREATE TABLE notes (id BIGINT UNIQUE, body VARCHAR(99) UNIQUE)");
    database.execute("CREATE TABLE receipts (id " + database.serialKey() + ", cents INT)");
    database.execute("CREATE TABLE prices (id INT PRIMARY KEY, cents INT)");
    database.execute("CREATE TABLE ids (name VARCHAR(99) PRIMARY KEY, next_id BIGINT)");
    channel = rabbit.createChannel();
    for (String suffix : List.of("", ".dlq", ".out", ".other")) {
      channel.queueDeclare(queue + suffix, true, false, false, null);
    }
    service = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    service.createContext(
        "/",
        exchange -> {
          String path = exchange.getRequestURI().getPath();
          requests.add(path + " " + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          byte[] answer = (path.equals("/large") ? "x".repeat(1 << 20) : "done").getBytes(UTF_8);
          exchange.sendResponseHeaders(path.equals("/declined") ? 402 : 200, answer.length);
          exchange.getResponseBody().write(answer);
          exchange.close();
        });
    service.start();
    Url url = Url.parse(database.url());
    List<String> properties =
        new ArrayList<>(
            List.of(
                "spring.datasource.url=jdbc:%s://%s/%s"
                    .formatted(kind.name().toLowerCase(Locale.ROOT), url.hosts(), url.path()),
                "spring.datasource.username=" + url.user(),
                "spring.datasource.password=" + url.password(),
                "spring.rabbitmq.host=127.0.0.1",
                "spring.rabbitmq.port=" + RabbitServer.shared().port(),
                "spring.kafka.bootstrap-servers=127.0.0.1:" + Ports.free(),
                "spring.data.redis.host=127.0.0.1",
                "spring.data.redis.port=" + Ports.free(),
                "spring.data.redis.repositories.enabled=false",
                "spring.flyway.enabled=false",
                "turnout.name=shop",
                "turnout.broker=" + RabbitServer.shared().url(),
                "turnout." + mode + "=" + queue,
                "turnout.dlq=" + queue + ".dlq",
                "turnout.attempts=2",
                "turnout.maxBackoff=1s",
                "turnout.backoff=10ms",
                "turnout.outcomes=" + outcomes,
                "shop.other=" + queue + ".other"));
    properties.addAll(List.of(more));
    context =
        Applications.of(Shop.class, OtherListener.class)
            .properties(properties.toArray(String[]::new))
            .run();
  }

  /** A consumer that the application had before. */
  static class OtherListener {
    @RabbitListener(queues = "${shop.other}")
    void take(byte[] body) {}
  }

  <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  String url(String path) {
    return "http://127.0.0.1:" + service.getAddress().getPort() + path;
  }

  /** Runs a job to its end, and returns the outcome of its last attempt. */
  JsonNode run(Shop.Script script) throws IOException {
    String id = UUID.randomUUID().toString();
    bean(Shop.class).scripts.put(id, script);
    return deliver(id);
  }

  JsonNode deliver(String id) throws IOException {
    int before = endings(id).size();
    channel.basicPublish(
        "", queue, null, ("{\"type\":\"task\",\"id\":\"" + id + "\"}").getBytes(UTF_8));
    return Waits.forThat("the job ends")
        .until(() -> endings(id), all -> all.size() > before)
        .get(before);
  }

  private List<JsonNode> endings(String id) throws IOException {
    return OutcomeFiles.read(outcomes, queue).stream()
        .filter(
            line ->
                line.path("message_id").asText().equals(id)
                    && !line.path("outcome").asText().equals("retry"))
        .toList();
  }

  /** The committed notes that start with the prefix. */
  List<String> notes(String prefix) {
    return database.column("SELECT body FROM notes WHERE body LIKE ? ORDER BY body", prefix + "%");
  }

  void insert(String note) {
    bean(JdbcTemplate.class).update("INSERT INTO notes (body) VALUES (?)", note);
  }

  /** Writes a note in each of five ways. */
  void writeEveryWay(String prefix) {
    Services services = bean(Services.class);
    Notes notes = bean(Notes.class);
    insert(prefix + " jdbc");
    notes.save(new Note(prefix + " repository"));
    bean(DSLContext.class)
        .transaction(
            inner -> inner.dsl().execute("INSERT INTO notes (body) VALUES (?)", prefix + " jooq"));
    services.required(
        () -> {
          notes.saveAndFlush(new Note(prefix + " required"));
          services.requiresNew(() -> notes.save(new Note(prefix + " new")));
        });
    services.readOnly(() -> assertThat(notes.countWith(prefix + " new")).isOne());
  }

  @Override
  public void close() {
    context.close();
    ShadowFirewall.removeClosed();
    service.stop(0);
    rabbit.abort();
  }
}
