package dev.turnout.worker.effects;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.turnout.common.Json;
import dev.turnout.worker.database.JobRows;
import dev.turnout.worker.payload.PayloadBinder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Collects the rows and effects of one attempt, for its outcome line. Thread-safe.
 *
 * <p>Reporting must never fail a live job or lose its outcome. So a live job's row or effect is
 * reported without its values if they would not fit the line, or cannot be written as JSON.
 */
public final class EffectRecorder {
  private record Row(String table, String json) {}

  /** One call. Compared by identity, since a job may make the same call twice. */
  public static final class Effect {
    private final String json;
    private final boolean transactional;

    private Effect(String json, boolean transactional) {
      this.json = json;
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

  public EffectRecorder(boolean shadow) {
    this.shadow = shadow;
  }

  public synchronized void addRow(String table, Object row) {
    ObjectNode values = tree(row);
    fitting(values, Json.MAPPER.createObjectNode())
        .ifPresent(json -> rows.add(new Row(table, json)));
  }

  /**
   * Call before the effect's action, which may change the fields. Empty when there is no room.
   *
   * @param transactional whether it is undone with the attempt's transaction
   */
  public synchronized Optional<Effect> describeEffect(
      String type, Object fields, boolean transactional) {
    ObjectNode values = tree(fields).put("type", type);
    return fitting(values, values.deepCopy().retain("type", KEY))
        .map(json -> new Effect(json, transactional));
  }

  /** Counts the effect as done, unless a later call shows that it did not happen. */
  public synchronized void begin(Effect effect) {
    // If the handler repeats a failed call, it saw no refusal, so the earlier call still counts.
    unexplained.removeIf(earlier -> earlier.json.equals(effect.json));
    effects.add(effect);
  }

  public synchronized void failed(Effect effect, CallFailure failure) {
    if (effect.transactional || failure == CallFailure.REFUSED) {
      effects.remove(effect);
    } else if (failure == CallFailure.UNEXPLAINED) {
      unexplained.add(effect);
    }
  }

  /** Drops calls whose exceptions the handler dealt with, assuming the service refused them. */
  public synchronized void dropUnexplained() {
    effects.removeAll(unexplained);
  }

  /** The fields {@code rows} and {@code effects}, without what a rollback undid. */
  public synchronized ObjectNode toJson(boolean committed) {
    ObjectNode fields = Json.MAPPER.createObjectNode();
    for (Effect effect : effects) {
      if (committed || !effect.transactional) {
        fields.withArrayProperty("effects").addRawValue(new RawValue(effect.json));
      }
    }
    if (committed) {
      for (Row row : rows) {
        fields
            .withObjectProperty("rows")
            .withArrayProperty(row.table())
            .addRawValue(new RawValue(row.json()));
      }
    }
    return fields;
  }

  /** Writes the JSON now, as the handler may change its objects later. Empty without room. */
  private Optional<String> fitting(ObjectNode values, ObjectNode withoutValues) {
    String json = values.toString();
    if (!shadow && chars + json.length() > CHARS_WITH_VALUES) {
      json = withoutValues.toString();
    }
    chars += json.length() + 1;
    return shadow || chars <= MOST_CHARS ? Optional.of(json) : Optional.empty();
  }

  private ObjectNode tree(Object row) {
    try {
      return PayloadBinder.JSON.valueToTree(JobRows.columns(row));
    } catch (RuntimeException e) {
      if (shadow) {
        throw e;
      }
      return Json.MAPPER.createObjectNode();
    }
  }
}
