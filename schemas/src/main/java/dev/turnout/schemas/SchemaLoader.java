package dev.turnout.schemas;

import static dev.turnout.schemas.RegistryClient.escaped;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.messages.Schemas;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Fetches a schema and those that it refers to, and makes its decoder. Calls block. */
record SchemaLoader(RegistryClient client) {
  /** Asks for a Protobuf schema as its descriptor, which protobuf-java can read. */
  private static final String SERIALIZED = "format=serialized";

  /** Null if the registry has no such schema. Throws {@link RegistryException}. */
  Schemas.@Nullable Decoder load(String id) {
    String path = (id.contains("-") ? "/schemas/guids/" : "/schemas/ids/") + id;
    JsonNode schema = client.find("GET", path, null);
    if (schema == null) {
      return null;
    }
    String type = schema.path("schemaType").asText("AVRO");
    try {
      return switch (type) {
        case "JSON" -> SchemaLoader::json;
        case "AVRO" -> new AvroDecoder(text(schema), references(schema, "").values());
        case "PROTOBUF" ->
            new ProtobufDecoder(
                ProtobufFiles.link(
                    text(client.get(path + "?" + SERIALIZED)),
                    references(schema, "&" + SERIALIZED)));
        default -> throw new IllegalArgumentException("only AVRO, PROTOBUF and JSON can be read");
      };
    } catch (RegistryException e) {
      throw e;
    } catch (RuntimeException | StackOverflowError e) {
      throw new RegistryException.Unusable(
          "%s gives the %s schema %s, which cannot be used: %.300s."
              .formatted(client, type, id, e.getMessage()),
          e);
    }
  }

  private static Schemas.Decoded json(ByteBuffer data) {
    byte[] json = new byte[data.remaining()];
    data.get(json);
    return new Schemas.Decoded(json, null);
  }

  /** Each referenced schema's text by its name, after those that it refers to itself. */
  private Map<String, String> references(JsonNode schema, String query) {
    Map<String, String> texts = new LinkedHashMap<>();
    collect(schema, query, new HashSet<>(), texts);
    return texts;
  }

  private void collect(JsonNode schema, String query, Set<String> seen, Map<String, String> texts) {
    for (JsonNode reference : schema.path("references")) {
      String name = reference.path("name").asText();
      if (seen.add(name)) {
        JsonNode referenced =
            client.find(
                "GET",
                "/subjects/%s/versions/%d?deleted=true%s"
                    .formatted(
                        escaped(reference.path("subject").asText()),
                        reference.path("version").asInt(),
                        query),
                null);
        if (referenced == null) {
          throw new IllegalArgumentException("it refers to " + name + ", which is not registered");
        }
        collect(referenced, query, seen, texts);
        texts.put(name, text(referenced));
      }
    }
  }

  private static String text(JsonNode schema) {
    return schema.path("schema").asText();
  }
}
