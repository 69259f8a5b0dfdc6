package dev.turnout.config.parsing;

import dev.turnout.config.EffectsConfig;
import dev.turnout.config.HashConfig;
import dev.turnout.config.Percent;
import dev.turnout.config.RowsConfig;
import dev.turnout.config.RowsConfig.Rows;
import dev.turnout.config.Tolerance;
import dev.turnout.connections.Database;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a route's {@code rows} and {@code effects}. */
final class RowsConfigReader {
  private enum Scope {
    MIRRORED,
    ALL
  }

  private RowsConfigReader() {}

  static List<RowsConfig> read(ConfigSection rows, @Nullable HashConfig hash) {
    return rows.safeNames().stream()
        .map(name -> comparison(name, rows.section(name), hash))
        .toList();
  }

  static EffectsConfig effects(ConfigSection effects, @Nullable HashConfig hash) {
    return new EffectsConfig(
        effects.set("ignore").orElse(Set.of()),
        effects.map("tolerance", ConfigValues::tolerance),
        hash);
  }

  private static RowsConfig comparison(
      String name, ConfigSection section, @Nullable HashConfig hash) {
    Rows legacy = live(section, "legacy");
    Rows shadow = shadow(section, legacy.table() == null ? name : legacy.table());
    if (Objects.equals(legacy.database(), shadow.database())
        && Objects.equals(legacy.table(), shadow.table())
        && Objects.equals(legacy.query(), shadow.query())) {
      throw section.wrong(
          "shadow",
          "is the same as legacy, so they could never differ; name the shadow's own rows");
    }
    List<String> key =
        section
            .set("key")
            .filter(columns -> !columns.isEmpty())
            .map(List::copyOf)
            .orElseThrow(() -> section.missing("key", "[order_id]"));
    Set<String> ignore = section.set("ignore").orElse(Set.of());
    Map<String, Tolerance> tolerance = section.map("tolerance", ConfigValues::tolerance);
    if (!Collections.disjoint(key, ignore)) {
      throw section.wrong("ignore", "names a column of the key; keep it in one of them");
    }
    if (!Collections.disjoint(key, tolerance.keySet())) {
      throw section.wrong("tolerance", "names a column of the key, which must match exactly");
    }
    Map<String, String> rename = section.map("rename", text -> text);
    if (Set.copyOf(rename.values()).size() < rename.size()) {
      throw section.wrong("rename", "gives two columns one name; give each its own");
    }
    Percent sample = section.value("sample", Percent::parse).orElse(Percent.ALL);
    if (sample.equals(Percent.NONE)) {
      throw section.wrong("sample", "is 0, which compares nothing; use 0.01% to 100%");
    }
    return new RowsConfig(
        name,
        legacy,
        shadow,
        key,
        section.text("route_key").orElse(key.get(0)),
        ignore,
        section.choice("scope", Scope.class).orElse(Scope.MIRRORED) == Scope.ALL,
        section.has("candidate") ? live(section, "candidate") : legacy,
        rename,
        tolerance,
        sample,
        section.value("timeout", ConfigValues::positiveDuration).orElse(Duration.ofMinutes(10)),
        hash);
  }

  private static Rows live(ConfigSection section, String side) {
    if (!section.has(side)) {
      throw section.missing(side, "{database: \"postgresql://app@db/shop\", table: invoices}");
    }
    ConfigSection rows = section.section(side);
    Database database =
        rows.database("database")
            .orElseThrow(() -> rows.missing("database", "postgresql://app@db/shop"));
    String table = rows.text("table").orElse(null);
    String query = rows.text("query").orElse(null);
    if (table == null && query == null) {
      throw rows.wrong("table", "is missing; add a table or a query");
    }
    if (table != null && query != null) {
      throw rows.wrong("query", "stands beside a table; keep one of them");
    }
    return new Rows(database, table, query, rows.zone());
  }

  private static Rows shadow(ConfigSection section, String legacyTable) {
    ConfigSection rows = section.section("shadow");
    if (rows.has("database")) {
      return live(section, "shadow");
    }
    if (rows.has("query")) {
      throw rows.wrong("query", "needs a database; add one, or name a table of the inert rows");
    }
    return new Rows(null, rows.text("table").orElse(legacyTable), null, rows.zone());
  }
}
