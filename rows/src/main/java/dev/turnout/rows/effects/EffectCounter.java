package dev.turnout.rows.effects;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.turnout.config.EffectsConfig;
import dev.turnout.rows.values.ExactJson;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Counts one side's effects of one message by type, without building their values. */
final class EffectCounter {
  private final EffectsConfig config;
  private final Map<String, Integer> byType = new HashMap<>();
  private final Set<ReportedEffect.Identity> seen = new HashSet<>();
  private boolean repeatsAKey;

  EffectCounter(EffectsConfig config, List<String> attempts) {
    this.config = config;
    attempts.forEach(this::addAttempt);
  }

  Map<String, Integer> byType() {
    return byType;
  }

  boolean repeatsAKey() {
    return repeatsAKey;
  }

  private void addAttempt(String json) {
    try (JsonParser parser = ExactJson.parser(json)) {
      if (parser.nextToken() != JsonToken.START_ARRAY) {
        throw ReportedEffect.unreadable();
      }
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        addEffect(parser);
      }
      if (parser.nextToken() != null) {
        throw ReportedEffect.unreadable();
      }
    } catch (IOException notJson) {
      throw ReportedEffect.unreadable();
    }
  }

  private void addEffect(JsonParser parser) throws IOException {
    String type = ReportedEffect.UNTYPED;
    String key = "";
    if (parser.isExpectedStartObjectToken()) {
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        JsonToken value = parser.nextToken();
        boolean text = value == JsonToken.VALUE_STRING;
        if (text && name.equals(ReportedEffect.TYPE)) {
          type = ReportedEffect.cut(parser.getText());
        } else if ((text || value.isNumeric()) && name.equals(ReportedEffect.IDEMPOTENCY_KEY)) {
          key = parser.getText();
        } else {
          parser.skipChildren();
        }
      }
    } else {
      parser.skipChildren();
    }
    if (config.ignore().contains(type)) {
      return;
    }
    if (key.isEmpty() || seen.add(new ReportedEffect.Identity(type, key))) {
      byType.merge(type, 1, Integer::sum);
    } else {
      repeatsAKey = true;
    }
  }
}
