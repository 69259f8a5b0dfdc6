package dev.turnout.worker;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Collects the rows and effects of one attempt, for its outcome line. Thread-safe.
 *
 * <p>Reporting must never fail a live job or lose its outcome. So a live job's row or effect is
 * reported without its values if they would not fit the line, or cannot be written as JSON.
 */
final class Deeds {
  /** One row or effect, as it was when the handler gave it. */
  record Deed(String json) {}

  private record Row(String table, Deed deed) {}

  /** One call. Compared by identity, since a job may make the same call twice. */
  static final class Effect {
    private final Deed deed;
    private final boolean transactional;

    private Effect(Deed deed, boolean transactional) {
      this.deed = deed;
      this.transactional = transactional;
    }
  }

  private static final String KEY = "idempotency_key";
  private static final int CHARS_WITH_VALUES = 1_000_000;

  /** At three bytes each, these still fit the 4 MiB of a line. */
  private static final int MOST_CHARS = 1_300_000;

  private final boolean shadow;
  private final List<Row> rows = new ArrayList<>();
  private final List<Effect> effects = new ArrayList<>();
  private final List<Effect> unexplained = new ArrayList<>();
  private long chars;

  Deeds(boolean shadow) {
    this.shadow = shadow;
  }

  synchronized void addRow(String table, Object row) {
    ObjectNode values = tree(row);
    fitting(values, Binder.JSON.createObjectNode())
        .ifPresent(deed -> rows.add(new Row(table, deed)));
  }

  /**
   * Call before the effect's action, which may change the fields. Empty when there is no room.
   *
   * @param transactional whether it is undone with the attempt's transaction
   */
  synchronized Optional<Effect> describeEffect(String type, Object fields, boolean transactional) {
    ObjectNode values = tree(fields).put("type", type);
    return fitting(values, values.deepCopy().retain("type", KEY))
        .map(deed -> new Effect(deed, transactional));
  }

  /** Counts the effect as done, unless a later call shows that it did not happen. */
  synchronized void begin(Effect effect) {
    // If the handler repeats a failed call, it saw no refusal, so the earlier call still counts.
    unexplained.removeIf(earlier -> earlier.deed.equals(effect.deed));
    effects.add(effect);
  }

  synchronized void failed(Effect effect, CallFailure failure) {
    if (effect.transactional || failure == CallFailure.REFUSED) {
      effects.remove(effect);
    } else if (failure == CallFailure.UNEXPLAINED) {
      unexplained.add(effect);
    }
  }

  /** Drops calls whose exceptions the handler dealt with, assuming the service refused them. */
  synchronized void dropUnexplained() {
    effects.removeAll(unexplained);
  }

  /** The fields {@code rows} and {@code effects}, without what a rollback undid. */
  synchronized ObjectNode lasting(boolean committed) {
    ObjectNode fields = Binder.JSON.createObjectNode();
    for (Effect effect : effects) {
      if (committed || !effect.transactional) {
        fields.withArrayProperty("effects").addRawValue(new RawValue(effect.deed.json()));
      }
    }
    if (committed) {
      for (Row row : rows) {
        fields
            .withObjectProperty("rows")
            .withArrayProperty(row.table())
            .addRawValue(new RawValue(row.deed().json()));
      }
    }
    return fields;
  }

  private Optional<Deed> fitting(ObjectNode values, ObjectNode withoutValues) {
    String json = values.toString();
    if (!shadow && chars + json.length() > CHARS_WITH_VALUES) {
      json = withoutValues.toString();
    }
    chars += json.length() + 1;
    return shadow || chars <= MOST_CHARS ? Optional.of(new Deed(json)) : Optional.empty();
  }

  private ObjectNode tree(Object row) {
    try {
      return Binder.JSON.valueToTree(Rows.columns(row));
    } catch (RuntimeException e) {
      if (shadow) {
        throw e;
      }
      return Binder.JSON.createObjectNode();
    }
  }
}
