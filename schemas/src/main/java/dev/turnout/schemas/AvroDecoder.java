package dev.turnout.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.turnout.messages.Schemas;
import dev.turnout.messages.encoding.UnreadableException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.UUID;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Decodes Avro into ordinary JSON. Avro's own JSON wraps each union's value in its type's name and
 * ignores logical types, so no path or record would fit it.
 */
final class AvroDecoder implements Schemas.Decoder {
  private final Schema schema;

  /**
   * @param references each after those that it needs
   */
  AvroDecoder(String text, Collection<String> references) {
    // Producers in other languages register names and defaults that Java's parser would refuse.
    Schema.Parser parser =
        new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
    references.forEach(parser::parse);
    schema = parser.parse(text);
  }

  @Override
  public Schemas.Decoded decode(ByteBuffer data) {
    Reading reading = new Reading(data);
    byte[] json = JsonOutput.of(reading::whole);
    return new Schemas.Decoded(json, reading.name);
  }

  private final class Reading {
    private final BinaryDecoder in;
    private final int sizeBytes;
    private @Nullable String name;

    Reading(ByteBuffer data) {
      sizeBytes = data.remaining();
      int from = data.arrayOffset() + data.position();
      in = DecoderFactory.get().binaryDecoder(data.array(), from, sizeBytes, null);
    }

    void whole(JsonOutput output) throws IOException {
      // A topic with several kinds of event has a union of them as its schema.
      Schema root = schema.isUnion() ? schema.getTypes().get(in.readIndex()) : schema;
      name = root.getType() == Schema.Type.RECORD ? root.getFullName() : null;
      if (schema.getType() == Schema.Type.BYTES) {
        // A registry's serializers leave out the length when the bytes are all there is.
        binary(schema, bytes(sizeBytes), output);
      } else {
        value(root, output);
      }
      if (!in.isEnd()) {
        throw UnreadableException.malformed();
      }
    }

    private void value(Schema type, JsonOutput output) throws IOException {
      JsonGenerator out = output.next();
      switch (type.getType()) {
        case NULL -> out.writeNull();
        case BOOLEAN -> out.writeBoolean(in.readBoolean());
        case INT -> integer(type, in.readInt(), out);
        case LONG -> integer(type, in.readLong(), out);
        case FLOAT -> out.writeNumber(in.readFloat());
        case DOUBLE -> out.writeNumber(in.readDouble());
        case STRING -> out.writeString(string());
        case BYTES -> binary(type, bytes(in.readLong()), output);
        case FIXED -> binary(type, bytes(type.getFixedSize()), output);
        case ENUM -> out.writeString(type.getEnumSymbols().get(in.readEnum()));
        case UNION -> value(type.getTypes().get(in.readIndex()), output);
        case ARRAY -> {
          out.writeStartArray();
          for (long left = in.readArrayStart();
              left > 0;
              left = left > 1 ? left - 1 : in.arrayNext()) {
            value(type.getElementType(), output);
          }
          out.writeEndArray();
        }
        case MAP -> {
          out.writeStartObject();
          for (long left = in.readMapStart(); left > 0; left = left > 1 ? left - 1 : in.mapNext()) {
            out.writeFieldName(string());
            value(type.getValueType(), output);
          }
          out.writeEndObject();
        }
        case RECORD -> {
          out.writeStartObject();
          for (Schema.Field field : type.getFields()) {
            out.writeFieldName(field.name());
            value(field.schema(), output);
          }
          out.writeEndObject();
        }
      }
    }

    private String string() throws IOException {
      return new String(bytes(in.readLong()), UTF_8);
    }

    /** Checks the length first, since the data may claim gigabytes. */
    private byte[] bytes(long length) throws IOException {
      if (length < 0 || length > sizeBytes) {
        throw UnreadableException.malformed();
      }
      byte[] bytes = new byte[(int) length];
      in.readFixed(bytes);
      return bytes;
    }
  }

  private static void binary(Schema type, byte[] bytes, JsonOutput output) throws IOException {
    if (type.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      output.decimal(bytes, decimal.getScale());
    } else if (logicalName(type).equals("uuid")) {
      ByteBuffer halves = ByteBuffer.wrap(bytes);
      output.next().writeString(new UUID(halves.getLong(), halves.getLong()).toString());
    } else {
      output.next().writeBinary(bytes);
    }
  }

  private static void integer(Schema type, long number, JsonGenerator out) throws IOException {
    String time =
        switch (logicalName(type)) {
          case "date" -> LocalDate.ofEpochDay(number).toString();
          case "time-millis" -> timeOfDay(number, ChronoUnit.MILLIS);
          case "time-micros" -> timeOfDay(number, ChronoUnit.MICROS);
          case "timestamp-millis" -> Instant.EPOCH.plusMillis(number).toString();
          case "timestamp-micros" -> Instant.EPOCH.plus(number, ChronoUnit.MICROS).toString();
          case "timestamp-nanos" -> Instant.EPOCH.plusNanos(number).toString();
          case "local-timestamp-millis" -> localTime(number, ChronoUnit.MILLIS);
          case "local-timestamp-micros" -> localTime(number, ChronoUnit.MICROS);
          case "local-timestamp-nanos" -> localTime(number, ChronoUnit.NANOS);
          default -> null;
        };
    if (time == null) {
      out.writeNumber(number);
    } else {
      out.writeString(time);
    }
  }

  private static String timeOfDay(long number, ChronoUnit unit) {
    return DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.MIDNIGHT.plus(number, unit));
  }

  private static String localTime(long number, ChronoUnit unit) {
    return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
        LocalDateTime.ofInstant(Instant.EPOCH.plus(number, unit), ZoneOffset.UTC));
  }

  private static String logicalName(Schema type) {
    LogicalType logical = type.getLogicalType();
    return logical == null ? "" : logical.getName();
  }
}
