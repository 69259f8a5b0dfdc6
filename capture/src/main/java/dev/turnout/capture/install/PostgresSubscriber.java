package dev.turnout.capture.install;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a sandbox on PostgreSQL needs beyond the routines, since it follows by logical replication.
 */
record PostgresSubscriber(InspectedDatabase production, InspectedDatabase sandbox) {
  /** Drivers and ports often read ids as 32-bit numbers, which this leaves room for. */
  private static final long ID_GAP = 1_000_000_000;

  private record Subscription(String identifier, String publication) {}

  private record Published(String publication, String table) {}

  private List<Subscription> subscriptions() {
    return sandbox
        .list(
            sandbox.catalog().get("subscriptions"),
            row -> new Subscription(row.getString(1), row.getString(2)))
        .stream()
        .filter(subscription -> !published(subscription).isEmpty())
        .toList();
  }

  private List<Published> published(Subscription subscription) {
    return production.list(
        production.catalog().get("publishedTables"),
        row -> new Published(row.getString(1), row.getString(2)),
        subscription.publication());
  }

  boolean isSubscribed() {
    return !subscriptions().isEmpty();
  }

  /** For production: adds capture's tables to a publication, unless one has them or takes all. */
  List<String> publish() {
    List<Published> published =
        subscriptions().stream().flatMap(subscription -> published(subscription).stream()).toList();
    if (published.isEmpty()) {
      return List.of();
    }
    Set<String> covered = published.stream().map(Published::table).collect(Collectors.toSet());
    String publication = published.get(0).publication();
    // Whether it takes all tables shows only once they exist, so the database decides.
    return InstallPlan.SHARED_TABLES.stream()
        .filter(table -> !covered.contains(table) || !production.hasJournal())
        .map(
            table ->
                production
                    .catalog()
                    .get(
                        "publishTable",
                        Map.of(
                            "publication",
                            publication,
                            "publicationName",
                            production.script().literal(publication),
                            "table",
                            table)))
        .toList();
  }

  /**
   * For the sandbox: moves its sequences far past production's, and subscribes to the new tables.
   */
  List<String> follow() {
    String query = production.catalog().get("sequences");
    Map<String, Long> drawn = new HashMap<>();
    sandbox
        .list(query, row -> Map.entry(row.getString(1), row.getLong(2)))
        .forEach(sequence -> drawn.put(sequence.getKey(), sequence.getValue()));
    List<String> statements = new ArrayList<>();
    for (Map.Entry<String, Long> sequence :
        production.list(
            query,
            row ->
                Map.entry(
                    row.getString(1),
                    row.getLong(2) + Math.min(ID_GAP, (row.getLong(3) - row.getLong(2)) / 2)))) {
      if (drawn.getOrDefault(sequence.getKey(), Long.MAX_VALUE) < sequence.getValue()) {
        statements.add(
            "SELECT setval(%s, %d)"
                .formatted(sandbox.script().literal(sequence.getKey()), sequence.getValue()));
      }
    }
    subscriptions().stream()
        .map(Subscription::identifier)
        .distinct()
        .forEach(name -> statements.add("ALTER SUBSCRIPTION " + name + " REFRESH PUBLICATION"));
    return statements;
  }

  /** The other subscribers that may be sent capture's tables, and would stop for lack of them. */
  List<String> othersAtRisk() {
    if (production.hasJournal()) {
      return List.of();
    }
    List<String> own = sandbox.list(sandbox.catalog().get("ownSlots"), row -> row.getString(1));
    String publication =
        subscriptions().stream().map(Subscription::publication).findFirst().orElse("");
    return production
        .list(production.catalog().get("exposedSlots"), row -> row.getString(1), publication)
        .stream()
        .filter(slot -> production.isSameAs(sandbox) || !own.contains(slot))
        .toList();
  }
}
