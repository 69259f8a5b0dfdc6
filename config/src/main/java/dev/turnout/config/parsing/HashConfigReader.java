package dev.turnout.config.parsing;

import dev.turnout.config.EffectsConfig;
import dev.turnout.config.HashConfig;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.RowsConfig;
import dev.turnout.connections.Keyring;
import dev.turnout.messages.JobLayout;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Reads a route's {@code hash}, and refuses what a hash could not be compared by. */
final class HashConfigReader {
  private HashConfigReader() {}

  static HashConfig read(ConfigSection hash, JobLayout layout) {
    Keyring keys =
        Keyring.read(hash, "key").orElseThrow(() -> hash.missing("key", "${TURNOUT_HASH_KEY}"));
    Set<String> fields = new TreeSet<>();
    hash.set("fields").orElse(Set.of()).forEach(name -> fields.add(name.toLowerCase(Locale.ROOT)));
    HashConfig ofFields = new HashConfig(keys, Collections.unmodifiableSet(fields), false);
    boolean routeKey =
        hash.flag("route_key").orElseGet(() -> keyPaths(layout).anyMatch(ofFields::names));
    if (fields.isEmpty() && !routeKey) {
      throw hash.missing("fields", "[email, customers.phone]");
    }
    return new HashConfig(keys, ofFields.fields(), routeKey);
  }

  private static Stream<String> keyPaths(JobLayout layout) {
    return Stream.concat(
            layout.key().stream(), layout.keyByType().values().stream().flatMap(List::stream))
        .map(locator -> locator.toString().replace(':', '.'));
  }

  static void check(ConfigSection section, HashConfig hash, RouteConfig route) {
    if (hash.routeKey() && !(route.rows().isEmpty() && route.abort().invariants().isEmpty())) {
      throw section.wrong(
          "route_key",
          "hashes the route's key, which `rows` and invariants must look up in your tables; write 'route_key: false' to keep it encrypted only");
    }
    checkTolerance(section, hash, route.effects());
    for (RowsConfig rows : route.rows()) {
      if (rows.other().database() == null) {
        Stream.concat(rows.exactColumns().stream(), rows.tolerance().keySet().stream())
            .filter(column -> hash.names(rows.other().table() + "." + column))
            .findFirst()
            .ifPresent(
                column -> {
                  throw section.wrong(
                      "fields",
                      "names %s, which rows.%s needs as a key or for a tolerance; keep it in one of them"
                          .formatted(column, rows.name()));
                });
      }
    }
  }

  private static void checkTolerance(
      ConfigSection section, HashConfig hash, EffectsConfig effects) {
    for (String name : effects.tolerance().keySet()) {
      String lower = name.toLowerCase(Locale.ROOT);
      if (hash.names(name) || hash.fields().stream().anyMatch(f -> HashConfig.endsIn(f, lower))) {
        throw section.wrong(
            "fields",
            "names " + name + ", but hashes compare without a tolerance; keep it in one of them");
      }
    }
  }
}
