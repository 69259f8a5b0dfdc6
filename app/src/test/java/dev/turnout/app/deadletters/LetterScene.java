package dev.turnout.app.deadletters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnout.app.RouteConnections;
import dev.turnout.app.admin.AdminServer;
import dev.turnout.app.cli.InProcess;
import dev.turnout.app.dashboard.deadletters.DeadLetterPages;
import dev.turnout.brokers.QueueRef;
import dev.turnout.common.Json;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.messages.JobReader;
import dev.turnout.messages.Message;
import dev.turnout.messages.Side;
import dev.turnout.rollout.deadletters.DeadLetterFilter;
import dev.turnout.rollout.deadletters.DeadLetterScan;
import dev.turnout.shadowwriter.outcomes.OutcomeIntake;
import dev.turnout.store.Store;
import dev.turnout.store.tables.HistoryEntry;
import dev.turnout.store.tables.SideReading;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Waits;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpServerRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A route with dead letters on a real broker, and its pages behind a proxy's path prefix. */
final class LetterScene implements AutoCloseable {
  static final String FAILED_AT = "2020-03-04T05:06:07Z";
  private static final String PREFIX = "/ops/turnout";

  final TestRoute route;
  final RouteConnections connections;
  final Store store;
  private final BrokerFixture broker;
  private final Config config;
  private final RouteConfig orders;
  private @Nullable Vertx vertx;

  LetterScene(BrokerFixture broker) throws IOException {
    this(broker, yaml -> yaml);
  }

  LetterScene(BrokerFixture broker, UnaryOperator<String> edit) throws IOException {
    this.broker = broker;
    route = new TestRoute(broker);
    Path file = route.configure(0, 0).file();
    config = ConfigFile.load(Scratch.write(file, edit.apply(Files.readString(file))));
    orders = requireNonNull(config.routes().get(TestRoute.NAME));
    store = new Store(config.store());
    connections = new RouteConnections(orders);
  }

  QueueRef dlq() {
    return requireNonNull(orders.topology().dlqs().get(Side.CANDIDATE));
  }

  /** Adds the candidate's dead letters with the numbers from one up to another. */
  List<TestMessage> fail(int from, int to) {
    List<TestMessage> samples = IntStream.range(from, to).mapToObj(TestMessage::numbered).toList();
    route.deliveries.published(samples);
    broker.publish(route.candidateDlq, samples);
    return samples;
  }

  /** Some brokers count a letter a moment after they have taken it, or taken it back. */
  void awaitDepth(long letters) {
    Waits.forThat("the broker counts the letters")
        .until(() -> connections.deadLetterDepth(Side.CANDIDATE) == letters);
  }

  void report(Side side, String messageId, String errorType) {
    Map<String, String> outcome =
        Map.of(
            "message_id", messageId,
            "outcome", "failed",
            "attempt", "3",
            "time", FAILED_AT,
            "error_type", errorType);
    byte[] line = (Json.write(outcome) + "\n").getBytes(UTF_8);
    new OutcomeIntake(store).ingest(orders, side, new ByteArrayInputStream(line));
  }

  /** Parks a copy of the first dead letter's message, as the router would. */
  void park(Side side, String reason) {
    try (DeadLetterScan letters = look()) {
      Message message = letters.next().get(0).dead().message();
      store
          .parked()
          .add(TestRoute.NAME, side, reason, message, new JobReader(orders.layout()).read(message));
    }
  }

  DeadLetterScan look() {
    return DeadLetterScan.open(
        orders, connections, store, Set.of(Side.CANDIDATE), DeadLetterFilter.ALL);
  }

  /** Reads the queues as a router does, and gives all readings of the candidate's dead letters. */
  List<SideReading> sample() {
    connections.sampler(store).sample();
    List<SideReading> readings = new ArrayList<>();
    store
        .readings()
        .since(TestRoute.NAME, Side.CANDIDATE, SideReading.Subject.DLQ, Instant.EPOCH)
        .forEach(readings::add);
    return readings;
  }

  Command dlq(String verb, String... options) {
    String[] arguments =
        Stream.concat(Stream.of("dlq", verb, TestRoute.NAME), Stream.of(options))
            .toArray(String[]::new);
    return InProcess.turnout(route.turnout.folder(), arguments);
  }

  /** The message ids of all dead letters and parked messages. */
  List<String> listed() {
    return dlq("list", "--yes", "--json").assertExit(0).json().findValuesAsText("message_id");
  }

  List<String> history() {
    return store.history().last(TestRoute.NAME, 100).stream().map(HistoryEntry::text).toList();
  }

  /** Starts the server and the proxy, and gives the list's address. */
  URI serve() {
    vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    DeadLetterPages pages = new DeadLetterPages(() -> config, store, name -> connections);
    vertx.deployVerticle(new AdminServer(config.admin(), () -> true, List.of(pages))).await();
    HttpClient client = vertx.createHttpClient();
    int port =
        vertx
            .createHttpServer()
            .requestHandler(request -> forward(client, request))
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
    return URI.create("http://127.0.0.1:" + port + PREFIX + "/dead-letters?route=orders");
  }

  private void forward(HttpClient client, HttpServerRequest request) {
    if (!request.uri().startsWith(PREFIX + "/")) {
      request.response().setStatusCode(404).end();
      return;
    }
    String path = request.uri().substring(PREFIX.length());
    request
        .body()
        .compose(
            body ->
                client
                    .request(request.method(), config.admin().port(), "127.0.0.1", path)
                    .compose(
                        onward -> {
                          onward.headers().setAll(request.headers());
                          return onward.send(body);
                        }))
        .compose(
            reply -> {
              request.response().setStatusCode(reply.statusCode());
              request.response().headers().setAll(reply.headers());
              return reply.body();
            })
        .compose(request.response()::end);
  }

  @Override
  public void close() {
    if (vertx != null) {
      vertx.close().await();
    }
    connections.close();
    store.close();
    route.close();
  }
}
