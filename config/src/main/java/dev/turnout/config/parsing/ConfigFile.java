package dev.turnout.config.parsing;

import dev.turnout.brokers.BrokerType;
import dev.turnout.config.AdminConfig;
import dev.turnout.config.Config;
import dev.turnout.config.ReportsConfig;
import dev.turnout.config.Retention;
import dev.turnout.config.RouteConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Database;
import dev.turnout.connections.Keyring;
import dev.turnout.connections.Url;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;

/** Reads {@code turnout.yaml}. Whatever is wrong throws {@link ConfigException}. */
public final class ConfigFile {

  private ConfigFile() {}

  /** With this process's environment and the brokers on the class path. */
  public static Config load(Path file) {
    return load(file, System.getenv());
  }

  public static Config load(Path file, Map<String, String> environment) {
    return load(file, YamlText.read(file), environment, installedBrokers());
  }

  /** Does no I/O: the path is used only in error messages and to resolve relative paths. */
  public static Config load(
      Path file, byte[] bytes, Map<String, String> environment, List<BrokerType> brokers) {
    ConfigSection root = ConfigSection.root(YamlText.of(file, bytes), environment);
    Config config;
    try {
      config = read(file, root, brokers);
    } catch (ConfigException e) {
      root.rejectMisspelt();
      throw e;
    }
    root.rejectUnknown();
    return config;
  }

  /** Reads only the {@code store:} line, ignoring errors elsewhere. Empty if that line is wrong. */
  public static Optional<Database> storeOf(Path file) {
    try {
      YamlText yaml = YamlText.of(file);
      String line =
          yaml.text().lines().filter(one -> one.startsWith("store:")).findFirst().orElse("{}");
      return Optional.of(store(ConfigSection.root(yaml.withText(line), System.getenv())));
    } catch (ConfigException e) {
      return Optional.empty();
    }
  }

  public static List<BrokerType> installedBrokers() {
    return ServiceLoader.load(BrokerType.class).stream().map(ServiceLoader.Provider::get).toList();
  }

  private static Config read(Path file, ConfigSection root, List<BrokerType> brokers) {
    Database store = store(root).withKeys(Keyring.read(root, "store_key").orElse(null));
    Retention retention = retention(root.section("retention"));
    AdminConfig admin = AdminConfigReader.read(root.section("admin"));
    ReportsConfig reports = reports(root.section("reports"));
    ConfigSection section = root.section("routes");
    Map<String, RouteConfig> routes = new LinkedHashMap<>();
    QueueRoles roles = new QueueRoles();
    for (String name : section.safeNames()) {
      RouteConfig route = RouteConfigReader.read(name, section.section(name), brokers, roles);
      if (route.hash() != null && store.keys() == null) {
        throw section
            .section(name)
            .wrong(
                "hash",
                "needs a store_key, since copies and parked messages hold those fields too; add 'store_key: ${TURNOUT_STORE_KEY}' at the top level");
      }
      routes.put(name, route);
    }
    if (routes.isEmpty()) {
      root.rejectUnknown();
      throw root.wrong("routes", "names no route; add one with its broker, source, legacy and key");
    }
    return new Config(file, store, retention, admin, reports, Collections.unmodifiableMap(routes));
  }

  private static Database store(ConfigSection root) {
    Database store =
        root.database("store")
            .orElseGet(() -> Database.of(Url.parse("sqlite:turnout.db"), root.folder()));
    if (store.dialect() == Database.Dialect.MYSQL) {
      throw root.wrong(
          "store", "must be SQLite or PostgreSQL; write sqlite:turnout.db or postgresql://...");
    }
    return store;
  }

  private static Retention retention(ConfigSection retention) {
    return new Retention(
        retention.value("evidence", ConfigValues::retention).orElse(Retention.DEFAULT.evidence()),
        retention.value("copies", ConfigValues::retention).orElse(Retention.DEFAULT.copies()));
  }

  private static ReportsConfig reports(ConfigSection reports) {
    return new ReportsConfig(
        reports.value("at", ConfigValues::timeOfDay).orElse(LocalTime.of(2, 0)),
        reports.zone(),
        reports.path("directory").orElse(reports.folder().resolve("reports")),
        reports.value("keep", ConfigValues::retention).orElse(Duration.ofDays(90)),
        reports.value("webhook", ConfigValues::webhook).orElse(null),
        reports.flag("show_values").orElse(false));
  }
}
