package dev.turnout.app.tables;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.config.RouteConfig;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.connections.ConfigException;
import dev.turnout.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The route keys of jobs tables and of Redis, as the configuration file gives them. */
class SettingsTest {
  private static final Map<String, String> SECRETS =
      Map.of("DB_PASSWORD", "hunter2", "REDIS_PASSWORD", "hunter2");

  private static RouteConfig load(byte[] yaml) {
    return ConfigFile.load(Path.of("turnout.yaml"), yaml, SECRETS, ConfigFile.installedBrokers())
        .routes()
        .values()
        .iterator()
        .next();
  }

  private static RouteConfig route(String keys) {
    return load(("routes: {orders: {source: orders, key: id, " + keys + "}}").getBytes(UTF_8));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "table-laravel",
        "table-own",
        "redis-laravel",
        "redis-symfony",
        "redis-sorted-set"
      })
  void anExampleLoadsToEqualSettingsThatShowNoSecret(String name) throws IOException {
    byte[] yaml =
        Files.readAllBytes(Scratch.checkout().resolve("config/examples/" + name + ".yaml"));

    assertThat(load(yaml).broker()).isEqualTo(load(yaml).broker());
    assertThat(load(yaml).broker().toString()).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          legacy: l, broker: 'sqlite:j.db', table: {zone: Mars}          | is not a time zone
          legacy: l, broker: 'sqlite:j.db', table: {queue: a, due: a}    | already has a role
          legacy: l, broker: 'sqlite:j.db', table: {paylod: body}        | payload
          legacy: l, broker: 'sqlite:j.db', table: {retry_after: 0s}     | retry_after
          legacy: {queue: l, group: g}, broker: 'sqlite:j.db'            | no consumer groups
          legacy: {queue: l, group: g}, broker: 'beanstalk://tubes'      | no consumer groups
          legacy: Orders, broker: 'mysql://db/shop'                      | for one queue
          legacy: l, broker: 'redis://cache/messages'                    | database's number
          legacy: l, broker: 'redis://hunter2@cache'                     | redis://:PASSWORD@host
          legacy: l, broker: 'redis://cache', structure: set             | sorted-set
          legacy: l, broker: 'redis://cache', format: celery, push: left | applies only to
          legacy: l, broker: 'redis://cache', tls: {ca: ca.pem}          | rediss://
          legacy: {queue: l, group: g}, broker: 'redis://cache'          | structure: stream
          legacy: 'queue:orders', broker: 'redis://cache', format: sidekiq | under one key
          """)
  void aWrongSettingNamesItsFix(String keys, String fix) {
    assertThatThrownBy(() -> route(keys))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(fix)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void laravelsPrefixMeansTheSameWithOrWithoutItsLastPart() {
    String keys = "legacy: l, broker: 'redis://cache', format: laravel, prefix: ";

    assertThat(route(keys + "shop_").broker().namespace())
        .isEqualTo(route(keys + "'shop_queues:'").broker().namespace())
        .isNotEqualTo(route(keys + "blog_").broker().namespace());
  }
}
