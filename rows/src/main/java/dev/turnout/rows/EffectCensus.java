package dev.turnout.rows;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.turnout.config.EffectsConfig;
import dev.turnout.rows.values.Jsons;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Counts one side's effects of one message by type, without building their values. */
final class EffectCensus {
  private final EffectsConfig config;
  private final Map<String, Integer> byType = new HashMap<>();
  private final Set<Effect.Identity> seen = new HashSet<>();
  private boolean repeatsAKey;

  EffectCensus(EffectsConfig config, List<String> attempts) {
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
    try (JsonParser parser = Jsons.parser(json)) {
      if (parser.nextToken() != JsonToken.START_ARRAY) {
        throw Effect.unreadable();
      }
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        addEffect(parser);
      }
      if (parser.nextToken() != null) {
        throw Effect.unreadable();
      }
    } catch (IOException notJson) {
      throw Effect.unreadable();
    }
  }

  private void addEffect(JsonParser parser) throws IOException {
    String type = Effect.UNTYPED;
    String key = "";
    if (parser.isExpectedStartObjectToken()) {
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        JsonToken value = parser.nextToken();
        boolean text = value == JsonToken.VALUE_STRING;
        if (text && name.equals(Effect.TYPE)) {
          type = Effect.cut(parser.getText());
        } else if ((text || value.isNumeric()) && name.equals(Effect.IDEMPOTENCY_KEY)) {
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
    if (key.isEmpty() || seen.add(new Effect.Identity(type, key))) {
      byType.merge(type, 1, Integer::sum);
    } else {
      repeatsAKey = true;
    }
  }
}
