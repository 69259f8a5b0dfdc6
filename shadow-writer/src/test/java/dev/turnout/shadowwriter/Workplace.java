package dev.turnout.shadowwriter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.config.Config;
import dev.turnout.config.ConfigFile;
import dev.turnout.config.RouteConfig;
import dev.turnout.store.BlockReader;
import dev.turnout.store.Entry;
import dev.turnout.store.Evidence;
import dev.turnout.store.Store;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A folder with a configuration and a store, and a view of the entries in that. */
final class Workplace implements AutoCloseable {
  record Seen(Entry.Kind kind, String id, String key, String label, long time, long count) {}

  final Config config;
  final RouteConfig route;
  final Store store;

  Workplace(Path folder) {
    this(folder, "");
  }

  Workplace(Path folder, String moreRoutes) {
    String yaml =
        """
        routes:
          orders:
            broker: sqlite:jobs.db
            table: jobs
            source: orders
            legacy: {queue: old, outcomes: "logs/php*.log", zone: Europe/Berlin}
            candidate: {queue: new, outcomes: "logs/**/jvm.log"}
            key: order_id
        """;
    config =
        ConfigFile.load(
            folder.resolve("turnout.yaml"),
            (yaml + moreRoutes).getBytes(UTF_8),
            Map.of(),
            ConfigFile.installedBrokers());
    route = config.routes().get("orders");
    store = new Store(config.store(), Duration.ofSeconds(60));
  }

  List<Seen> entries(Entry.Kind kind) {
    List<Seen> seen = new ArrayList<>();
    boolean counted = kind == Entry.Kind.BAD_LINES || kind == Entry.Kind.UNTRACKED;
    for (Evidence.Page page :
        store
            .evidence()
            .select("orders", Instant.EPOCH, Instant.ofEpochMilli(Long.MAX_VALUE), 0)
            .pages()) {
      for (BlockReader block : store.evidence().read(page)) {
        List<String> names = block.names();
        block.forEach(
            entry -> {
              if (entry.kind() == kind) {
                seen.add(
                    new Seen(
                        kind,
                        entry.text(Entry.Text.ID),
                        entry.text(Entry.Text.KEY),
                        names.get(entry.label()),
                        entry.time(),
                        counted ? entry.count() : 1));
              }
            });
      }
    }
    return seen;
  }

  @Override
  public void close() {
    store.close();
  }
}
