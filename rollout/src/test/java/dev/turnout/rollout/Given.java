package dev.turnout.rollout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.comparator.guard.Judgement;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.messages.Side;
import dev.turnout.store.tables.Heartbeat;
import dev.turnout.store.tables.HeartbeatTable;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Routes, states and judgements for tests of the pure parts. */
public final class Given {
  public static final Instant START = Instant.parse("2027-01-01T00:00:00Z");

  private Given() {}

  public static RouteConfig route(String settings) {
    return route("c", settings);
  }

  public static RouteConfig route(String candidate, String settings) {
    String yaml =
        "routes: {orders: {broker: 'sqlite:jobs.db', table: jobs, source: a, legacy: b, candidate: %s, shadow: d, %s}}"
            .formatted(
                candidate, settings.contains("key:") ? settings : "key: order_id, " + settings);
    return ConfigFile.load(
            Path.of("turnout.yaml"), yaml.getBytes(UTF_8), Map.of(), ConfigFile.installedBrokers())
        .routes()
        .get("orders");
  }

  public static Percent percent(int share) {
    return new Percent(share * 100);
  }

  public static Instant after(long seconds) {
    return START.plusSeconds(seconds);
  }

  public static Judgement judgement(
      long seconds, Side side, Verdict verdict, boolean proven, boolean legacyAlive) {
    Check check =
        new Check(
            "error_rate",
            side,
            verdict,
            0.2,
            0.02,
            Check.Unit.FRACTION,
            START,
            after(seconds),
            "20% failed.");
    return new Judgement(
        after(seconds),
        side,
        Map.of(),
        verdict,
        List.of(check),
        verdict == Verdict.ABORT && side == Side.CANDIDATE,
        proven,
        Duration.ofHours(3),
        legacyAlive,
        check);
  }

  public static HeartbeatTable.StoredHeartbeat heard(
      String router, int share, int silence, int shareAge) {
    BigDecimal value = BigDecimal.valueOf(share);
    return new HeartbeatTable.StoredHeartbeat(
        new Heartbeat(
            router,
            "orders",
            value,
            value,
            value,
            "consuming",
            null,
            Map.of(),
            silence == 0 ? START : null),
        Duration.ofSeconds(silence),
        Duration.ofSeconds(shareAge));
  }
}
