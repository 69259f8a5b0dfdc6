package dev.turnout.schemas;

import com.google.protobuf.AnyProto;
import com.google.protobuf.ApiProto;
import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DurationProto;
import com.google.protobuf.EmptyProto;
import com.google.protobuf.FieldMaskProto;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.SourceContextProto;
import com.google.protobuf.StructProto;
import com.google.protobuf.TimestampProto;
import com.google.protobuf.TypeProto;
import com.google.protobuf.WrappersProto;
import com.google.type.CalendarPeriodProto;
import com.google.type.ColorProto;
import com.google.type.DateProto;
import com.google.type.DateTimeProto;
import com.google.type.DayOfWeekProto;
import com.google.type.DecimalProto;
import com.google.type.ExprProto;
import com.google.type.FractionProto;
import com.google.type.IntervalProto;
import com.google.type.LatLngProto;
import com.google.type.MoneyProto;
import com.google.type.MonthProto;
import com.google.type.PhoneNumberProto;
import com.google.type.PostalAddressProto;
import com.google.type.QuaternionProto;
import com.google.type.TimeOfDayProto;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Links the descriptor of a registered {@code .proto} file with those that it imports. */
final class ProtobufFiles {
  /** The files that a schema may import without a reference, since a registry has them built in. */
  private static final Map<String, FileDescriptor> BUILT_IN =
      Stream.of(
              AnyProto.getDescriptor(),
              ApiProto.getDescriptor(),
              DescriptorProtos.getDescriptor(),
              DurationProto.getDescriptor(),
              EmptyProto.getDescriptor(),
              FieldMaskProto.getDescriptor(),
              SourceContextProto.getDescriptor(),
              StructProto.getDescriptor(),
              TimestampProto.getDescriptor(),
              TypeProto.getDescriptor(),
              WrappersProto.getDescriptor(),
              CalendarPeriodProto.getDescriptor(),
              ColorProto.getDescriptor(),
              DateProto.getDescriptor(),
              DateTimeProto.getDescriptor(),
              DayOfWeekProto.getDescriptor(),
              DecimalProto.getDescriptor(),
              ExprProto.getDescriptor(),
              FractionProto.getDescriptor(),
              IntervalProto.getDescriptor(),
              LatLngProto.getDescriptor(),
              MoneyProto.getDescriptor(),
              MonthProto.getDescriptor(),
              PhoneNumberProto.getDescriptor(),
              PostalAddressProto.getDescriptor(),
              QuaternionProto.getDescriptor(),
              TimeOfDayProto.getDescriptor(),
              confluentDecimal(),
              // It declares only options, which do not affect the data.
              build(FileDescriptorProto.newBuilder().setName("confluent/meta.proto").build()))
          .collect(Collectors.toUnmodifiableMap(FileDescriptor::getName, file -> file));

  private ProtobufFiles() {}

  /**
   * Each file is a {@code FileDescriptorProto} in base64. Throws {@link IllegalArgumentException}.
   *
   * @param references by the name that imports them, each after those that it imports
   */
  static FileDescriptor link(String main, Map<String, String> references) {
    Map<String, FileDescriptor> files = new HashMap<>(BUILT_IN);
    references.forEach((name, file) -> files.put(name, link(name, file, files)));
    return link("the schema", main, files);
  }

  private static FileDescriptor link(String name, String file, Map<String, FileDescriptor> known) {
    FileDescriptorProto parsed;
    try {
      // A registry does not keep a file's name.
      parsed =
          FileDescriptorProto.parseFrom(Base64.getDecoder().decode(file)).toBuilder()
              .setName(name)
              .build();
    } catch (InvalidProtocolBufferException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "the registry ignores format=serialized, so it needs an upgrade", e);
    }
    FileDescriptor[] imports = new FileDescriptor[parsed.getDependencyCount()];
    for (int i = 0; i < imports.length; i++) {
      FileDescriptor imported = known.get(parsed.getDependency(i));
      if (imported == null) {
        throw new IllegalArgumentException(
            name + " imports " + parsed.getDependency(i) + ", which is not among its references");
      }
      imports[i] = imported;
    }
    return build(parsed, imports);
  }

  private static FileDescriptor build(FileDescriptorProto file, FileDescriptor... imports) {
    try {
      return FileDescriptor.buildFrom(file, imports);
    } catch (DescriptorValidationException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  private static FileDescriptor confluentDecimal() {
    return build(
        FileDescriptorProto.newBuilder()
            .setName("confluent/type/decimal.proto")
            .setPackage("confluent.type")
            .setSyntax("proto3")
            .addMessageType(
                DescriptorProto.newBuilder()
                    .setName("Decimal")
                    .addField(field("value", 1, FieldDescriptorProto.Type.TYPE_BYTES))
                    .addField(field("precision", 2, FieldDescriptorProto.Type.TYPE_UINT32))
                    .addField(field("scale", 3, FieldDescriptorProto.Type.TYPE_INT32)))
            .build());
  }

  private static FieldDescriptorProto field(
      String name, int number, FieldDescriptorProto.Type type) {
    return FieldDescriptorProto.newBuilder().setName(name).setNumber(number).setType(type).build();
  }
}
