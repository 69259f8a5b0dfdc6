package dev.turnout.config.parsing;

import static dev.turnout.config.TestConfigs.MINIMAL;
import static dev.turnout.config.TestConfigs.load;
import static dev.turnout.config.TestConfigs.route;
import static dev.turnout.config.TestConfigs.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.QueueRef;
import dev.turnout.config.AbortLimits;
import dev.turnout.config.AdminConfig;
import dev.turnout.config.Config;
import dev.turnout.config.Percent;
import dev.turnout.config.Retention;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.RowsConfig;
import dev.turnout.config.Split;
import dev.turnout.config.TestConfigs;
import dev.turnout.config.Tolerance;
import dev.turnout.messages.Side;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigFileTest {
  @Test
  void dropsUnseenCharactersAroundPastedValues() {
    String pasted =
        MINIMAL.replace("source: ", "source: \u00A0").replace("order_id", "order_id\u200B");
    assertThat(pasted).contains("\u200B");
    assertThat(load(pasted + "    pin: [pay\u00A0, \u2060ship]\n").routes().get("orders"))
        .isEqualTo(load(with("pin: [pay, ship]")).routes().get("orders"));
  }

  @Test
  void fillsInSafeDefaults() {
    Config config = load(MINIMAL);
    assertThat(config.store()).hasToString("sqlite:/etc/shop/turnout.db");
    assertThat(config.admin())
        .isEqualTo(new AdminConfig("127.0.0.1", 8480, null, Map.of(), null, null, null));
    assertThat(config.reports().directory()).isEqualTo(Path.of("/etc/shop/reports"));
    assertThat(config.reports().showValues()).isFalse();
    RouteConfig route = config.routes().get("orders");
    assertThat(route.split())
        .isEqualTo(
            new Split(Percent.NONE, Percent.NONE, "orders", null, Map.of(), Set.of(), Set.of()));
    assertThat(route.abort()).isEqualTo(AbortLimits.DEFAULT);
    assertThat(route.shadowMaxDepth()).isEqualTo(100_000);
  }

  @Test
  void readsTheLongForms() {
    Config config =
        load(
            """
            store: sqlite:data/t.db
            retention: {evidence: 2w, copies: 36h}
            reports: {at: 3:30, zone: Europe/Berlin, keep: 90d, webhook: "https://chat.example/h", show_values: yes}
            routes:
              orders:
                broker: test://localhost
                prefetch: 50
                source: {queue: orders, group: turnout, start: "group:php"}
                legacy:
                  queue: old
                  dlq: {database: "mysql://app@db/shop", table: failed_jobs, queue: old}
                  outcomes: [a/*.jsonl, b/*.jsonl]
                  zone: Asia/Tokyo
                candidate: {queue: new, dlq: new.dlq, outcomes: c/*.jsonl}
                shadow: {max_depth: 500}
                format: laravel
                key:
                  default: [order.id, "header:x-order"]
                  App\\Jobs\\Ship: args.0
                share: 12.5
                job_shares: {App\\Jobs\\Ship: 1}
                pin: App\\Jobs\\Mail
                abort: {error_rate: 2%, dlq_arrivals: 0, queue_age: 1h30m, row_mismatch: 0.1 %}
                effects: {ignore: [email.id], tolerance: {sent_at: 5s}}
                rows:
                  invoices:
                    legacy: {database: "postgresql://app@db/shop", table: invoices}
                    key: [order_id, line]
                    rename: {total: amount}
                    tolerance: {total: 0.01, tax: 1%, at: 2s}
                    sample: 10%
            """);
    assertThat(config.retention())
        .isEqualTo(new Retention(Duration.ofDays(14), Duration.ofHours(36)));
    assertThat(config.reports().at()).isEqualTo(LocalTime.of(3, 30));
    RouteConfig route = config.routes().get("orders");
    assertThat(route.broker()).isEqualTo(new TestConfigs.Settings("localhost", 50));
    assertThat(route.topology().source()).isEqualTo(new QueueRef("orders", "turnout", "group:php"));
    assertThat(route.topology().shadow()).isNull();
    assertThat(route.topology().dlqs())
        .isEqualTo(Map.of(Side.CANDIDATE, QueueRef.named("new.dlq")));
    assertThat(route.sides().get(Side.LEGACY).failureTable().table()).isEqualTo("failed_jobs");
    assertThat(route.sides().get(Side.LEGACY).outcomes()).containsExactly("a/*.jsonl", "b/*.jsonl");
    assertThat(route.shadowMaxDepth()).isEqualTo(500);
    assertThat(route.layout().key()).hasToString("[order.id, header:x-order]");
    assertThat(route.layout().keyByType()).hasToString("{App\\Jobs\\Ship=[args.0]}");
    assertThat(route.split().jobShares()).isEqualTo(Map.of("App\\Jobs\\Ship", new Percent(100)));
    assertThat(route.split().pin()).containsExactly("App\\Jobs\\Mail");
    assertThat(route.abort().errorRate()).isEqualByComparingTo("0.02");
    assertThat(route.abort().rowMismatch()).isEqualByComparingTo("0.001");
    assertThat(route.abort().queueAge()).isEqualTo(Duration.ofMinutes(90));
    assertThat(route.effects().ignore()).containsExactly("email.id");
    RowsConfig rows = route.rows().get(0);
    assertThat(rows.other())
        .isEqualTo(new RowsConfig.Rows(null, "invoices", null, ZoneId.of("UTC")));
    assertThat(rows.routeKey()).isEqualTo("order_id");
    assertThat(rows.tolerance().values())
        .containsExactly(
            new Tolerance.Amount(new BigDecimal("0.01")),
            new Tolerance.Relative(new BigDecimal("0.01")),
            new Tolerance.Time(Duration.ofSeconds(2)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"10", "\"10\"", "10%", "'10 %'", "10.00", "010", "10 # ten"})
  void readsAShareHoweverItIsTyped(String typed) {
    assertThat(route(with("share: " + typed)).split().share()).isEqualTo(new Percent(1000));
  }

  @Test
  void readsFilesAsWindowsSavesThem() {
    String windows = "\uFEFF" + MINIMAL.replace("\n", "\r\n");
    assertThat(load(windows)).isEqualTo(load(MINIMAL));
    assertThat(load(windows.getBytes(StandardCharsets.UTF_16LE), Map.of()))
        .isEqualTo(load(MINIMAL));
  }

  @Test
  void readsVariablesAsTextAfterParsing() {
    String yaml =
        "admin: {listen: '0.0.0.0:0', token: ${TOKEN}}\n"
            + with("share: ${SHARE:-5}\nsalt: $${kept}").replace("app@", "app:${PASSWORD}@");
    Config config =
        load(yaml.getBytes(UTF_8), Map.of("TOKEN", "a: [b, ${c}\n", "PASSWORD", "p@ss/#w"));
    assertThat(config.admin())
        .isEqualTo(new AdminConfig("0.0.0.0", 0, "a: [b, ${c}", Map.of(), null, null, null));
    RouteConfig route = config.routes().get("orders");
    assertThat(route.url().password()).isEqualTo("p@ss/#w");
    assertThat(route.split().share()).hasToString("5");
    assertThat(route.split().salt()).isEqualTo("${kept}");
    assertThat(config.toString()).doesNotContain("p@ss", "[b,");
  }

  @Test
  void mergesAnchoredSettings() {
    RouteConfig route =
        route("x-base: &base {share: 5, mirror: 20}\n" + with("<<: *base\nshare: 7"));
    assertThat(route.split().share()).hasToString("7");
    assertThat(route.split().mirror()).hasToString("20");
  }

  @Test
  void allowsOneQueueNameOnTwoBrokers() {
    String second = MINIMAL.replace("routes:\n  orders:", "  eu:").replace("localhost", "eu");
    assertThat(load(MINIMAL + second).routes()).containsOnlyKeys("orders", "eu");
  }
}
