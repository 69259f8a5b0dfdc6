package dev.turnout.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.BrokerType;
import dev.turnout.brokers.Capabilities;
import dev.turnout.brokers.Topology;
import dev.turnout.config.Config;
import dev.turnout.config.RowsConfig;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.connections.Options;
import dev.turnout.connections.Url;
import dev.turnout.messages.Side;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Two real tables, their configuration, and the evidence that the store would supply. */
public final class Comparison implements RowEvidence {
  private static final Map<Kind, TestDatabase> DATABASES = new EnumMap<>(Kind.class);
  private static final AtomicInteger TABLES = new AtomicInteger();

  public final List<String> mirrored = new ArrayList<>();
  final List<String> pending = new ArrayList<>();
  public final List<String> inert = new ArrayList<>();
  public final Map<Side, List<String>> live = new EnumMap<>(Side.class);
  public String keyName = "";
  private final String yaml;

  public record Table(TestDatabase database, String name) {
    /** Takes what follows VALUES, or a SELECT. */
    public Table insert(String rows) {
      database.execute("INSERT INTO " + name + (rows.startsWith("(") ? " VALUES " : " ") + rows);
      return this;
    }

    Table run(String sql) {
      database.execute(sql.replace("$T", name));
      return this;
    }

    public String side() {
      return side("");
    }

    String side(String more) {
      return "{database: '" + database.url() + "', table: " + name + ", " + more + "}";
    }
  }

  /** The settings are the comparison's other keys, in YAML's flow style. */
  public Comparison(String legacy, String shadow, String settings) {
    yaml =
        """
        routes:
          orders:
            broker: none://host
            source: a
            legacy: b
            key: order_id
            rows: {t: {legacy: %s, shadow: %s, %s}}
        """
            .formatted(legacy, shadow, settings);
  }

  static Comparison ofAll(Table legacy, Table shadow, String settings) {
    return new Comparison(legacy.side(), shadow.side(), "scope: all, " + settings);
  }

  public static Table table(Kind kind, String columns) {
    Table table =
        new Table(DATABASES.computeIfAbsent(kind, Kind::create), "t" + TABLES.incrementAndGet());
    return table.run("CREATE TABLE $T (" + columns + ")");
  }

  /** A SELECT of these expressions over n from 1 to the count. */
  public static String series(Kind kind, int count, String expressions) {
    return switch (kind) {
      case POSTGRESQL -> "SELECT %s FROM generate_series(1, %d) n".formatted(expressions, count);
      case MARIADB ->
          "SELECT %s FROM JSON_TABLE(CONCAT('[', REPEAT('0,', %d), '0]'), '$[*]' COLUMNS (n FOR ORDINALITY)) s"
              .formatted(expressions, count - 1);
      case SQLITE ->
          "WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < %d) SELECT %s FROM s"
              .formatted(count, expressions);
    };
  }

  /** Matched, mismatched, only legacy, only shadow. */
  public static List<Integer> counts(RowResult result) {
    return Stream.of(
            result.matched(), result.mismatched(), result.onlyLegacy(), result.onlyShadow())
        .map(Long::intValue)
        .toList();
  }

  public static List<String> causes(RowResult result) {
    return result.differences().stream()
        .map(
            d ->
                (d.count() + " " + d.column() + " " + d.cause().label() + " " + d.detail()).strip())
        .toList();
  }

  RowsConfig config() {
    Config config =
        ConfigFile.load(
            Path.of("turnout.yaml"), yaml.getBytes(UTF_8), Map.of(), List.of(new NoBroker()));
    return config.routes().get("orders").rows().get(0);
  }

  public RowComparer comparer() {
    return new RowComparer(config(), this, RowProgress.NONE);
  }

  public RowResult compare() {
    return comparer().compare(Side.LEGACY);
  }

  @Override
  public void mirroredKeys(Consumer<String> each) {
    mirrored.forEach(each);
  }

  @Override
  public void pendingKeys(Consumer<String> each) {
    pending.forEach(each);
  }

  @Override
  public void liveKeys(Side side, Consumer<String> each) {
    live.get(side).forEach(each);
  }

  @Override
  public String keyName() {
    return keyName;
  }

  @Override
  public void inertRows(String table, Consumer<String> each) {
    inert.forEach(each);
  }

  private record NoBroker() implements BrokerType, BrokerSettings {
    @Override
    public List<String> schemes() {
      return List.of("none");
    }

    @Override
    public BrokerSettings read(Url url, Topology topology, Options route) {
      return this;
    }

    @Override
    public Capabilities capabilities() {
      return Capabilities.EXACT_DEPTH;
    }

    @Override
    public Broker open() {
      throw new AssertionError("comparing rows must not open a broker");
    }

    @Override
    public String namespace() {
      return "none";
    }
  }
}
