package dev.turnout.schemas;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import com.google.protobuf.WireFormat;
import dev.turnout.messages.MessageLimits;
import dev.turnout.messages.Schemas;
import dev.turnout.messages.encoding.UnreadableException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decodes Protobuf into ordinary JSON, with every field under its name in the schema. Protobuf's
 * own JSON printer refuses a whole message for one {@code Any} of a type that it does not know.
 */
final class ProtobufDecoder implements Schemas.Decoder {
  /** Two bytes can stand for a message that takes over a hundred on the heap. */
  private static final int MOST_VALUES = 500_000;

  private final FileDescriptor file;

  ProtobufDecoder(FileDescriptor file) {
    this.file = file;
  }

  @Override
  public Schemas.Decoded decode(ByteBuffer data) {
    Message message;
    try {
      CodedInputStream in = CodedInputStream.newInstance(data);
      Descriptor type = typeAt(in);
      if (data.remaining() > MOST_VALUES) {
        ByteBuffer fields = data.duplicate().position(data.position() + in.getTotalBytesRead());
        count(type, CodedInputStream.newInstance(fields), 0, 0);
      }
      message = DynamicMessage.parseFrom(type, in);
    } catch (UnreadableException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw UnreadableException.malformed();
    }
    return new Schemas.Decoded(
        JsonOutput.of(output -> message(message, output)),
        message.getDescriptorForType().getFullName());
  }

  /** The data starts with the indexes that lead to its type in the file. None means the first. */
  private Descriptor typeAt(CodedInputStream in) throws IOException {
    int count = in.readSInt32();
    Descriptor type = file.getMessageTypes().get(count == 0 ? 0 : in.readSInt32());
    for (int i = 1; i < count; i++) {
      type = type.getNestedTypes().get(in.readSInt32());
    }
    return type;
  }

  /** Adds a message's values to those counted before, without keeping any, up to the limit. */
  private static int count(@Nullable Descriptor type, CodedInputStream in, int before, int depth)
      throws IOException {
    if (depth > MessageLimits.DEPTH) {
      throw UnreadableException.tooLarge();
    }
    int values = before;
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      int wire = WireFormat.getTagWireType(tag);
      FieldDescriptor field =
          type == null ? null : type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
      Descriptor inner =
          field != null && field.getJavaType() == FieldDescriptor.JavaType.MESSAGE
              ? field.getMessageType()
              : null;
      boolean delimited = wire == WireFormat.WIRETYPE_LENGTH_DELIMITED;
      values++;
      if (wire == WireFormat.WIRETYPE_START_GROUP) {
        values = count(inner, in, values, depth + 1);
      } else if (delimited && inner != null) {
        int outer = in.pushLimit(in.readRawVarint32());
        values = count(inner, in, values, depth + 1);
        in.popLimit(outer);
      } else if (delimited && field != null && field.isPackable()) {
        // A packed number costs a fraction of a message.
        int length = in.readRawVarint32();
        in.skipRawBytes(length);
        values += length / Long.BYTES;
      } else if (wire == WireFormat.WIRETYPE_END_GROUP || !in.skipField(tag)) {
        break;
      }
      if (values > MOST_VALUES) {
        throw UnreadableException.tooLarge();
      }
    }
    return values;
  }

  private static void message(Message message, JsonOutput output) throws IOException {
    JsonGenerator out = output.next();
    Descriptor type = message.getDescriptorForType();
    switch (type.getFullName()) {
      case "google.protobuf.Timestamp" ->
          out.writeString(
              Instant.ofEpochSecond((long) get(message, 1), (int) get(message, 2)).toString());
      case "google.protobuf.Duration" ->
          out.writeString(
              Duration.ofSeconds((long) get(message, 1), (int) get(message, 2)).toString());
      case "confluent.type.Decimal" ->
          output.decimal(((ByteString) get(message, 1)).toByteArray(), (int) get(message, 3));
      case "google.protobuf.Value" -> {
        FieldDescriptor kind = message.getOneofFieldDescriptor(type.getOneofs().get(0));
        if (kind == null || kind.getType() == FieldDescriptor.Type.ENUM) {
          out.writeNull();
        } else {
          field(message, kind, output);
        }
      }
      default -> {
        if (type.getFullName().startsWith("google.protobuf.")
            && (type.getName().endsWith("Value") || type.getName().equals("Struct"))
            && type.getFields().size() == 1) {
          // Wrappers such as Int64Value, and the lists and maps of a Struct, stand for their field.
          field(message, type.getFields().get(0), output);
        } else {
          out.writeStartObject();
          for (FieldDescriptor field : type.getFields()) {
            out.writeFieldName(field.getName());
            field(message, field, output);
          }
          out.writeEndObject();
        }
      }
    }
  }

  private static void field(Message message, FieldDescriptor field, JsonOutput output)
      throws IOException {
    JsonGenerator out = output.next();
    if (field.isMapField()) {
      FieldDescriptor key = field.getMessageType().findFieldByNumber(1);
      FieldDescriptor value = field.getMessageType().findFieldByNumber(2);
      out.writeStartObject();
      for (Object element : (List<?>) message.getField(field)) {
        Message entry = (Message) element;
        out.writeFieldName(text(key, entry.getField(key)));
        value(value, entry.getField(value), output);
      }
      out.writeEndObject();
    } else if (field.isRepeated()) {
      out.writeStartArray();
      for (Object element : (List<?>) message.getField(field)) {
        value(field, element, output);
      }
      out.writeEndArray();
    } else if (field.hasPresence() && !message.hasField(field) && !field.hasDefaultValue()) {
      out.writeNull();
    } else {
      value(field, message.getField(field), output);
    }
  }

  private static void value(FieldDescriptor field, Object value, JsonOutput output)
      throws IOException {
    JsonGenerator out = output.next();
    switch (field.getJavaType()) {
      case INT, LONG -> out.writeNumber(text(field, value));
      case FLOAT -> out.writeNumber((float) value);
      case DOUBLE -> out.writeNumber((double) value);
      case BOOLEAN -> out.writeBoolean((boolean) value);
      case STRING -> out.writeString((String) value);
      case BYTE_STRING -> out.writeBinary(((ByteString) value).toByteArray());
      case MESSAGE -> message((Message) value, output);
      case ENUM -> {
        EnumValueDescriptor constant = (EnumValueDescriptor) value;
        if (constant.getType().findValueByNumber(constant.getNumber()) == null) {
          out.writeNumber(constant.getNumber());
        } else {
          out.writeString(constant.getName());
        }
      }
    }
  }

  private static String text(FieldDescriptor field, Object value) {
    return switch (field.getType()) {
      case UINT32, FIXED32 -> Integer.toUnsignedString((int) value);
      case UINT64, FIXED64 -> Long.toUnsignedString((long) value);
      default -> value.toString();
    };
  }

  private static Object get(Message message, int number) {
    return message.getField(message.getDescriptorForType().findFieldByNumber(number));
  }
}
