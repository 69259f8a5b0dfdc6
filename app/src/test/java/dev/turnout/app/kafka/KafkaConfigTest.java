package dev.turnout.app.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.config.Config;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.connections.ConfigException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KafkaConfigTest {
  private static final String SOURCE = "source: {queue: orders, group: turnout, start: earliest}";
  private static final String BROKER = "broker: kafka://127.0.0.1";

  @TempDir Path folder;

  @Test
  void spellingOutThatItIsOrderedChangesNoSetting() throws IOException {
    assertThat(load(BROKER, SOURCE, "ordered: true").routes().get("orders").broker())
        .isEqualTo(load(BROKER, SOURCE).routes().get("orders").broker());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "client: {acks: 1} | is always all",
        "client: {isolation.level: read_uncommitted} | is always read_committed",
        "client: {auto.offset.reset: latest} | is always none",
        "client: {enable.auto.commit: true} | is always false",
        "client: {transactional.id: x} | transaction_prefix",
        "client: {group.protocol: consumer, session.timeout.ms: 9000} | the broker's to decide",
        "client: {ssl.truststore.location: ca.pem} | write kafkas://",
        "delivery: twice | at-least-once",
        "commit_interval: 1m | 5s or less",
        "candidate: {queue: orders.new, group: turnout} | a group of its own",
        "candidate: {queue: orders.new, group: php} | has legacy's group",
        "candidate: {queue: orders/new, group: jvm} | no topic name"
      })
  void refusesASettingThatCannotWork(String line, String fix) {
    assertThatThrownBy(() -> load(BROKER, SOURCE, line))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(fix);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "source: orders | needs a consumer group",
        "source: {queue: orders, group: turnout, start: beginning} | earliest",
        "source: {queue: orders, group: php, start: \"group:php\"} | a new group"
      })
  void refusesASourceWithoutASafeStart(String source, String fix) {
    assertThatThrownBy(() -> load(BROKER, source)).hasMessageContaining(fix);
  }

  @Test
  void takesAnyOtherPropertyAndShowsNoSecret() throws IOException {
    Config config =
        load(
            "broker: kafkas://app:hunter2@b:9093,a",
            SOURCE,
            "client: {acks: all, linger.ms: 20, ssl.key.password: hunter3}");

    assertThat(config.toString()).contains("kafka://a:9092,b:9093").doesNotContain("hunter");
  }

  private Config load(String... lines) throws IOException {
    String route =
        String.join("\n", lines) + "\nlegacy: {queue: orders.legacy, group: php}\nkey: kafka-key";
    return ConfigFile.load(
        Files.writeString(
            folder.resolve("turnout.yaml"), "routes:\n  orders:\n" + route.indent(4)));
  }
}
