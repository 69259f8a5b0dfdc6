package dev.turnout.app.formats;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.util.List;
import java.util.stream.Stream;

/** The source's transport is "async", and each side has one that is named like its queue. */
record SymfonyShop(FrameworkApp app, TestDatabase database, String brokerYaml, String source)
    implements Shop {

  static SymfonyShop onAmqp(String source) {
    String broker = "amqp://guest:guest@127.0.0.1:" + RabbitServer.shared().port() + "/%2f";
    return of(
        TestDatabase.Kind.POSTGRESQL.create(), "php", source, "broker: " + broker, broker + "/");
  }

  static SymfonyShop onRedis(String source) {
    String broker = RedisServer.shared().url();
    return of(
        TestDatabase.Kind.POSTGRESQL.create(), "json", source, "broker: " + broker, broker + "/");
  }

  static SymfonyShop onDoctrine(String source) {
    TestDatabase database = TestDatabase.Kind.POSTGRESQL.create();
    return of(
        database,
        "php",
        source,
        "broker: " + database.url() + "\ntable: {zone: UTC}",
        // On PostgreSQL a worker otherwise looks for its due retries once a minute.
        "doctrine://default?check_delayed_interval=50&queue_name=");
  }

  /** A queue's DSN is {@code dsnStart} and its name. */
  private static SymfonyShop of(
      TestDatabase database, String serializer, String source, String brokerYaml, String dsnStart) {
    ObjectNode sides = JsonNodeFactory.instance.objectNode();
    Stream.of(source + ".legacy", source + ".candidate")
        .forEach(queue -> sides.put(queue, dsnStart + queue));
    FrameworkApp app =
        FrameworkApp.symfony(database)
            .with("SERIALIZER", serializer)
            .with("MESSENGER_DSN", dsnStart + source)
            .with("SIDES", sides)
            .with("FAILED_DSN", "doctrine://default?queue_name=failed");
    app.run("messenger:setup-transports");
    return new SymfonyShop(app, database, brokerYaml, source);
  }

  @Override
  public String routeYaml() {
    return brokerYaml + "\nformat: symfony";
  }

  @Override
  public String failureTable() {
    return "messenger_messages";
  }

  @Override
  public List<Server> work(String... queues) {
    return Stream.of(queues)
        .map(
            queue ->
                app.with("QUEUE", queue)
                    .startWorker(queue.equals(source) ? "async" : queue, "--sleep=0.05"))
        .toList();
  }

  @Override
  public int deadLetters() {
    return database.column("SELECT id FROM messenger_messages WHERE queue_name = 'failed'").size();
  }

  @Override
  public void attemptOnce() {
    app.work("async", "--limit=1").assertExit(0);
  }
}
