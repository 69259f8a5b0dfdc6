package dev.turnout.shadowwriter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockReader;
import dev.turnout.store.tables.EvidenceTable;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A folder with a configuration and a store, and a view of the entries in that. */
public final class ShadowWriterFixture implements AutoCloseable {
  public record Seen(
      BlockEntry.Kind kind, String id, String key, String label, long time, long count) {}

  public final Config config;
  public final RouteConfig route;
  public final Store store;

  public ShadowWriterFixture(Path folder) {
    this(folder, "");
  }

  public ShadowWriterFixture(Path folder, String moreRoutes) {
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

  public List<Seen> entries(BlockEntry.Kind kind) {
    List<Seen> seen = new ArrayList<>();
    boolean counted = kind == BlockEntry.Kind.BAD_LINES || kind == BlockEntry.Kind.UNTRACKED;
    for (EvidenceTable.Page page :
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
                        entry.text(BlockEntry.Text.ID),
                        entry.text(BlockEntry.Text.KEY),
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
