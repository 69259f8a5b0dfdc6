package dev.turnout.rows.changes;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the keys that two runs drew for their new rows. */
public final class DrawnKeys {
  private DrawnKeys() {}

  /** {@code changes} are a shadow's, as {@code turnout_changes()} gives them. */
  public static Set<String> in(JsonNode changes) {
    return Stream.of("live", "shadow")
        .flatMap(side -> RowChange.net(changes.path(side).path("changes"), table -> true).stream())
        .filter(row -> row.kind() == RowChange.Kind.INSERTS)
        .flatMap(
            row ->
                RunDifferences.drawn(row).stream()
                    .filter(row.key()::contains)
                    .map(column -> requireNonNull(row.after().get(column)).asText()))
        .collect(Collectors.toSet());
  }
}
