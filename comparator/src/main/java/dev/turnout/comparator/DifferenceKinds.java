package dev.turnout.comparator;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.comparator.report.LiveSide;
import dev.turnout.comparator.report.ReportText;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Every kind of difference in a route's JSON, named alike in any report so that two compare. */
final class DifferenceKinds {
  private static final int HANDFUL = 5;

  /** {@code comparison} is the part of the report that would show it. */
  record Kind(String comparison, String words) {}

  /** {@code total} is 0 for what has no rate, such as a finding of a live split. */
  record Rate(long count, long total) {
    /**
     * Whether its odds are at least twice the other's, on more than a handful of cases. A rate
     * above half cannot double, but its odds can.
     */
    boolean isFarAbove(Rate other) {
      long unaffected = other.total - other.count;
      return count >= HANDFUL
          && unaffected >= HANDFUL
          && (double) count * unaffected >= 2.0 * other.count * (total - count);
    }

    String words() {
      return total == 0
          ? ""
          : " (" + ReportText.number(count) + " of " + ReportText.number(total) + ")";
    }
  }

  private final Map<Kind, Rate> found = new LinkedHashMap<>();
  private final Set<String> made = new HashSet<>();
  private final LiveSide live;
  private final long pairedMessages;

  /** Effects are told apart by type only if the {@code earlier} report does so too. */
  DifferenceKinds(JsonNode route, JsonNode earlier, LiveSide live) {
    this.live = live;
    pairedMessages = finished(route.path("pairs"));
    rows("effects", route.path("effects"), earlier.path("effects"));
    rows("changes", route.path("changes"), earlier.path("changes"));
    route
        .path("rows")
        .forEachEntry((table, rows) -> rows(table, rows, earlier.path("rows").path(table)));
    pairs("shadow", route.path("pairs"));
    pairs("replay", route.path("replay"));
    route.path("sides").forEachEntry(this::side);
    add(
        "live sides",
        "messages that ran on both legacy and the candidate",
        sum(route, "/processed_by_both/count"),
        sum(route, "/sides/candidate/messages"));
  }

  Map<Kind, Rate> found() {
    return found;
  }

  boolean lookedFor(Kind kind) {
    return made.contains(kind.comparison());
  }

  private void rows(String name, JsonNode rows, JsonNode earlier) {
    long total = sum(rows, "/matched", "/mismatched", "/only_legacy", "/only_shadow");
    boolean byType =
        !rows.path("uneven").isEmpty()
            && (earlier.has("uneven") || sum(earlier, "/only_legacy", "/only_shadow") == 0);
    if (byType) {
      for (JsonNode type : rows.path("uneven")) {
        String more = sum(type, "/shadow") > sum(type, "/legacy") ? "more" : "less";
        String words =
            "messages with %s %s often on the shadow than on %s"
                .formatted(type.path("type").asText(), more, live.words());
        long messages = sum(type, "/messages");
        add(name, words, messages, Math.max(messages, pairedMessages));
      }
    }
    add(name, name + " only on " + live.words(), byType ? 0 : sum(rows, "/only_legacy"), total);
    add(name, name + " only on the shadow", byType ? 0 : sum(rows, "/only_shadow"), total);
    for (JsonNode difference : rows.path("differences")) {
      String cause = difference.path("cause").asText().replace('_', ' ');
      String words =
          "a %s difference in %s of %s".formatted(cause, difference.path("column").asText(), name);
      add(name, words, sum(difference, "/count"), total);
    }
    split(name, rows.path("split"));
  }

  private void split(String name, JsonNode split) {
    long total = sum(split, "/candidate_rows", "/candidate_messages");
    String comparison = "split of " + name;
    add(comparison, "", 0, total);
    Stream.concat(split.path("flags").valueStream(), split.path("differences").valueStream())
        .map(flag -> flag.path("column").asText(flag.path("name").asText()))
        .distinct()
        .forEach(column -> add(comparison, column + " in the live " + comparison, 1, 0));
  }

  private void pairs(String run, JsonNode pairs) {
    long onRun = sum(pairs, "/failed_only_on_shadow/count");
    long onLegacy = sum(pairs, "/failed_only_on_legacy/count");
    long total = finished(pairs);
    add(run + " pairs", "messages that failed only on the " + run, onRun, total);
    add(
        run + " pairs",
        live.in("messages that failed on legacy and not on the ") + run,
        onLegacy,
        total);
  }

  private static long finished(JsonNode pairs) {
    return sum(
        pairs,
        "/both_succeeded",
        "/both_failed",
        "/failed_only_on_shadow/count",
        "/failed_only_on_legacy/count");
  }

  private void side(String label, JsonNode side) {
    long total = Math.max(sum(side, "/accounting/routed"), sum(side, "/messages"));
    String where = " on the " + label + " side";
    add(label + " side", "missing messages" + where, sum(side, "/missing/count"), total);
    add(label + " side", "repeated successes" + where, sum(side, "/processed_twice/count"), total);
    if (side.hasNonNull("dlq_arrivals")) {
      add(label + " dead letters", "dead letters" + where, sum(side, "/dlq_arrivals"), total);
    }
  }

  private void add(String comparison, String words, long count, long total) {
    if (total > 0) {
      made.add(comparison);
    }
    if (count > 0) {
      found.merge(
          new Kind(comparison, words),
          new Rate(count, total),
          (one, other) -> new Rate(one.count() + other.count(), total));
    }
  }

  private static long sum(JsonNode json, String... pointers) {
    return Stream.of(pointers).mapToLong(pointer -> json.at(pointer).asLong()).sum();
  }
}
