package dev.turnout.messages;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** A message that a real framework produced, with what a reader should find in it. */
record Captured(String name, Format format, PlainMessage message, JsonNode expect) {
  private static final ObjectMapper JSON = new ObjectMapper();

  static List<Captured> all() throws IOException {
    try (InputStream older = Captured.class.getResourceAsStream("/envelopes.jsonl");
        InputStream current = Captured.class.getResourceAsStream("/current-envelopes.jsonl");
        InputStream in = new SequenceInputStream(older, current)) {
      return JSON.readerFor(JsonNode.class).<JsonNode>readValues(in).readAll().stream()
          .map(Captured::of)
          .toList();
    }
  }

  static Captured named(String name) throws IOException {
    return all().stream().filter(one -> one.name.equals(name)).findFirst().orElseThrow();
  }

  private static Captured of(JsonNode line) {
    String name = line.get("name").asText();
    String producer = name.substring(0, name.indexOf('-')).toUpperCase(Locale.ROOT);
    Format plain = name.contains("-php-") ? Format.PHP : Format.JSON;
    return new Captured(
        name,
        producer.equals("AMQPLIB") ? plain : Format.valueOf(producer),
        new PlainMessage(
            Base64.getDecoder().decode(line.get("body_base64").asText()),
            text(line.get("headers")),
            text(line.get("properties"))),
        line.get("expect"));
  }

  private static Map<String, String> text(JsonNode fields) {
    return fields
        .propertyStream()
        .filter(field -> !field.getValue().isNull())
        .collect(Collectors.toMap(Map.Entry::getKey, field -> field.getValue().asText()));
  }

  Job read(String... keys) {
    return Readers.reader(format, keys).read(message);
  }

  String keyField() {
    return expect.get("key_field").asText();
  }

  @Override
  public String toString() {
    return name;
  }
}
