package dev.turnout.shadowwriter.files;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import dev.turnout.common.Json;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.tables.CursorTable;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the hosts that cannot read a side's outcome files. Each host has its own files, so a
 * failure lasts until that host reports success or stops reporting.
 */
record FileReadFailures(Store store, String route, Side side) {
  private static final Duration REPEAT_EVERY = Duration.ofSeconds(15);
  private static final Duration STANDS_FOR = Duration.ofMinutes(1);

  private record Failure(String why, long at) {}

  /** Stores a host's failure or success. Returns a current failure, the same one on every host. */
  Optional<String> report(String host, @Nullable String why) {
    String name = "outcome failures " + side.label();
    while (true) {
      String stored = store.cursors().get(route, name).orElse(null);
      SortedMap<String, Failure> failures = parse(requireNonNullElse(stored, "{}"));
      update(failures, host, why);
      String next = Json.write(failures);
      if (next.equals(stored)
          || store.evidence().append(route, List.of(), new CursorTable.Move(name, stored, next))) {
        return failures.values().stream().map(Failure::why).findFirst();
      }
    }
  }

  private static SortedMap<String, Failure> parse(String stored) {
    try {
      return Json.MAPPER.readValue(stored, new TypeReference<>() {});
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void update(SortedMap<String, Failure> failures, String host, @Nullable String why) {
    long now = store.clock().millis();
    failures.values().removeIf(failure -> now - failure.at() > STANDS_FOR.toMillis());
    Failure own = failures.get(host);
    if (why == null) {
      failures.remove(host);
    } else if (own == null || !own.why().equals(why) || now - own.at() > REPEAT_EVERY.toMillis()) {
      failures.put(host, new Failure(why, now));
    }
  }
}
