package dev.turnout.worker.payload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.deser.std.PrimitiveArrayDeserializers;
import java.io.IOException;

/** Binds Python's bytes, which Kombu writes as text if it can. Any other text is Base64. */
final class KombuBytes extends JsonDeserializer<byte[]> {
  private static final JsonDeserializer<?> USUAL = PrimitiveArrayDeserializers.forType(byte.class);

  /** Only the written form tells which texts of a plainer one were bytes. */
  static ObjectReader knowing(ObjectReader reader, byte[] written) {
    return reader.withAttribute(KombuBytes.class, written);
  }

  @Override
  public byte[] deserialize(JsonParser json, DeserializationContext context) throws IOException {
    if (json.currentToken().isScalarValue()
        && context.getAttribute(KombuBytes.class) instanceof byte[] written) {
      for (JsonNode typed : PayloadBinder.JSON.readTree(written).findParents("__type__")) {
        if (typed.path("__type__").asText().equals("bytes")
            && typed.path("__value__").asText().equals(json.getText())) {
          return json.getText().getBytes(UTF_8);
        }
      }
    }
    if (!json.isExpectedStartObjectToken()) {
      return (byte[]) USUAL.deserialize(json, context);
    }
    JsonNode encoded = context.readTree(json).path("base64");
    return encoded.isTextual()
        ? context.getBase64Variant().decode(encoded.asText())
        : context.reportInputMismatch(this, "An object is not bytes");
  }
}
