package dev.turnout.app.cli.setup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.app.cli.InProcess;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.config.AbortLimits;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.testkit.Command;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InitTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          amqp://127.0.0.1/%2f | it's: #1     | it-s-1     | it's: #1.legacy      | it_id
          sqs://eu-west-1      | orders.fifo  | orders     | orders-legacy.fifo   | group-id
          sqs://eu-west-1      | orders       | orders     | orders-legacy        | order_id
          redis://127.0.0.1    | {payments}   | payments   | {payments}.legacy    | payment_id
          beanstalk://host     | null         | null       | null.legacy          | null_id
          sqlite:shop.db       | deliveries   | deliveries | deliveries.legacy    | delivery_id
          """)
  void writesShadowModeWithNoLimitsForEachBroker(
      String broker, String queue, String name, String legacy, String key) {
    init("--broker", broker, "--queue", queue).assertExit(0);

    RouteConfig route = ConfigFile.load(file()).routes().get(name);
    assertThat(route.topology().source().name()).isEqualTo(queue);
    assertThat(route.topology().legacy().name()).isEqualTo(legacy);
    assertThat(route.layout().key()).singleElement().hasToString(key);
    assertThat(route.split().share()).isEqualTo(Percent.NONE);
    assertThat(route.split().mirror()).isEqualTo(Percent.ALL);
    assertThat(route.abort()).isEqualTo(AbortLimits.DEFAULT);
  }

  @ParameterizedTest
  @CsvSource({
    "redis://r, laravel, {orders}, storage/logs/turnout/_orders_.legacy, _orders_.shadow",
    "amqp://r, symfony, orders, var/log/turnout/orders.legacy, orders.shadow",
    "amqp://r, celery, orders, log/turnout/orders.legacy, orders.shadow",
    "redis://r, celery, orders, log/turnout/orders, orders.shadow",
    "redis://r, sidekiq, a/b, log/turnout/a_b.legacy, b.shadow",
    "amqp://r, json, büro, logs/turnout/b*ro.legacy, b*ro.shadow",
    "sqs://eu-west-1, php, orders.fifo, logs/turnout/orders-legacy.fifo, orders-shadow.fifo"
  })
  void looksForOutcomesWhereTheHooksAndTheWorkerWrite(
      String broker, String format, String queue, String legacy, String shadow) {
    init("--broker", broker, "--queue", queue, "--format", format).assertExit(0);

    assertThat(file())
        .content(UTF_8)
        .contains(
            "outcomes: " + legacy + "/*.jsonl\n",
            "outcomes: logs/turnout/" + shadow + "/*.jsonl\n");
  }

  @Test
  void readsNoMoreOfAHugeFileThanTheRouterWould() throws IOException {
    String huge = folder.resolve("huge").toString();
    try (RandomAccessFile sparse = new RandomAccessFile(huge, "rw")) {
      sparse.setLength(3L << 30);
    }

    assertThat(init("--broker", "amqp://mq", "--queue", "q", "--sample", huge).assertExit(2).err())
        .contains("over 16 MiB");
    init("--broker", "redis://r", "--queue", "q").assertExit(0);
    Command explained = InProcess.turnout(folder, "explain", "q", "--body", huge, "--json");
    assertThat(explained.json().path("reason").asText()).isEqualTo("too_large");
    assertThat(explained.json().path("mirrored").asBoolean()).isFalse();
  }

  @Test
  void onKafkaGoesOnWhereTheOldConsumerStops() {
    init("--broker", "kafka://k1,k2", "--queue", "orders", "--group", "php").assertExit(0);

    Topology topology = ConfigFile.load(file()).routes().get("orders").topology();
    assertThat(topology.source()).isEqualTo(new QueueRef("orders", "turnout-orders", "group:php"));
    assertThat(topology.legacy().group()).isEqualTo("php");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "amqp://app:hunter2@${MQ_HOST}",
        "redis://127.0.0.1?sentinel_master=m&sentinel_password=hunter2",
        "redis://:${PASSWORD}@127.0.0.1?sentinel_master=m&sentinel_password=hunter2",
        "postgresql://app@127.0.0.1/shop?password=hunter2"
      })
  void keepsAnyFileWithAPasswordPrivate(String broker) throws IOException {
    InProcess.turnout(folder, "init", "--broker", broker, "--queue", "orders").assertExit(0);

    assertThat(Files.getPosixFilePermissions(file()))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void asksForWhatIsMissingAndSuggestsFromTheSample() throws IOException {
    Path sample =
        Files.writeString(folder.resolve("job"), "a:2:{s:6:\"userId\";i:1;s:7:\"orderId\";i:7;}");

    Command result =
        answering("amqp://app:hunter2@127.0.0.1\norders\n" + sample + "\n\n").assertExit(0);

    assertThat(result.out()).contains("php", "orderId (or userId)").doesNotContain("hunter2");
    assertThat(Files.getPosixFilePermissions(file()))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    Command explained =
        InProcess.turnout(folder, "explain", "orders", "--body", sample.toString(), "--json");
    assertThat(explained.json().path("key").asText()).isEqualTo("7");
  }

  @Test
  void leavesAVariableForTheEnvironment() {
    assertThat(init("--broker", "amqp://app:${NOT_SET_YET}@mq", "--queue", "q").assertExit(0).out())
        .contains("Export NOT_SET_YET");
    assertThat(file()).content().contains("${NOT_SET_YET}");
  }

  @Test
  void writesNothingThatWouldNotLoadAndReplacesNothingUnasked() throws IOException {
    assertThat(init("--broker", "ftp://a:hunter2@b", "--queue", "q").assertExit(2).err())
        .contains("amqp")
        .doesNotContain("hunter2");
    assertThat(answering("kafka://k\norders\n").assertExit(2).err()).contains("Give --group");
    assertThat(file()).doesNotExist();

    Files.writeString(file(), "mine");
    assertThat(init("--broker", "amqp://mq", "--queue", "q").assertExit(2).err())
        .contains("--force");
    assertThat(file()).hasContent("mine");
  }

  @Test
  void aMistypedCommandRepeatsNoPassword() {
    assertThat(init("--brokr", "amqp://app:it's hunter2@mq", "extra").assertExit(2).err())
        .contains("--brokr", "'amqp://...', 'extra'")
        .doesNotContain("hunter2");
  }

  @Test
  void isSuggestedWhereThereIsNoFile() {
    assertThat(InProcess.turnout(folder, "check").assertExit(2).err()).contains("turnout init");
  }

  private Command answering(String lines) {
    InputStream before = System.in;
    System.setIn(new ByteArrayInputStream(lines.getBytes(UTF_8)));
    try {
      return init();
    } finally {
      System.setIn(before);
    }
  }

  private Command init(String... options) {
    return InProcess.turnout(
        folder, Stream.concat(Stream.of("init"), Stream.of(options)).toArray(String[]::new));
  }

  private Path file() {
    return folder.resolve("turnout.yaml");
  }
}
