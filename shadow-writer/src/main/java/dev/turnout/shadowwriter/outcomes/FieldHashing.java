package dev.turnout.shadowwriter.outcomes;

import dev.turnout.config.HashConfig;
import dev.turnout.config.RouteConfig;
import dev.turnout.rows.hashing.OutcomeHasher;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.ReportedOutcome;
import dev.turnout.store.tables.HashedFieldTable;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies a route's {@code hash}, if it has one, to what is about to be stored. Not thread-safe.
 */
public final class FieldHashing {
  private static final byte[] NONE = {};

  private final RouteConfig route;
  private final @Nullable OutcomeHasher hasher;
  private boolean sawFields;

  /** {@code zone} is for times that name none. */
  public FieldHashing(RouteConfig route, ZoneId zone) {
    this.route = route;
    HashConfig hash = route.hash();
    hasher = hash == null ? null : new OutcomeHasher(hash, route.rows(), zone);
  }

  /** Whether a text that cannot be taken apart, such as a bad line, must be left out. */
  boolean isOn() {
    return hasher != null;
  }

  ReportedOutcome outcome(ReportedOutcome plain) {
    if (hasher == null) {
      return plain;
    }
    sawFields |= plain.rows().length + plain.effects().length + plain.changes().length > 0;
    String key = plain.key();
    String storedKey = key == null ? null : route.storedKey(key);
    OutcomeHasher.Parts parts =
        hasher.hash(
            new OutcomeHasher.Parts(
                plain.rows(), plain.effects(), plain.changes(), plain.errorType()),
            key == null || key.equals(storedKey) ? List.of() : List.of(key));
    return new ReportedOutcome(
        plain.result(),
        plain.time(),
        plain.timed(),
        plain.fingerprint(),
        plain.messageId(),
        plain.jobType(),
        plain.attempt(),
        storedKey,
        plain.traceId(),
        parts.errorType(),
        plain.measures(),
        parts.rows(),
        parts.effects(),
        plain.version(),
        parts.changes());
  }

  /** Hashes a JSON list of effects. */
  public byte[] effects(byte[] plain) {
    sawFields = true;
    return hasher == null
        ? plain
        : hasher.hash(new OutcomeHasher.Parts(NONE, plain, NONE, null), List.of()).effects();
  }

  /** Stores which of the named fields have turned up, so that a misspelt one is noticed. */
  public void noteMatches(Store store) {
    if (hasher != null && sawFields) {
      new HashedFieldTable(store.notes()).add(route.name(), hasher.matched());
      sawFields = false;
    }
  }
}
