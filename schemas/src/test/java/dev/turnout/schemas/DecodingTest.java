package dev.turnout.schemas;

import static dev.turnout.testkit.kafka.MockRegistry.frame;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.StructProto;
import com.google.protobuf.TextFormat;
import com.google.protobuf.TimestampProto;
import com.google.protobuf.WrappersProto;
import com.google.type.MoneyProto;
import dev.turnout.messages.Format;
import dev.turnout.messages.Job;
import dev.turnout.messages.JobLayout;
import dev.turnout.messages.JobReader;
import dev.turnout.messages.Locator;
import dev.turnout.messages.Message;
import dev.turnout.messages.PayloadReader;
import dev.turnout.messages.Reason;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.MockRegistry;
import dev.turnout.testkit.kafka.MockRegistry.Reference;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The data is written by Avro's and Protobuf's own libraries. */
class DecodingTest {
  private static final String LINE =
      """
      {"type":"record","name":"shop.Line","fields":[{"name":"sku","type":"string"}]}""";
  private static final String PAID =
      """
      {"type":"record","name":"shop.Paid","fields":[
        {"name":"order_id","type":["null","long"]},
        {"name":"total","type":{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}},
        {"name":"at","type":{"type":"long","logicalType":"timestamp-micros"}},
        {"name":"day","type":{"type":"int","logicalType":"date"}},
        {"name":"tier","type":{"type":"enum","name":"Tier","symbols":["BASE","GOLD"]}},
        {"name":"lines","type":{"type":"array","items":"shop.Line"}},
        {"name":"tags","type":{"type":"map","values":"double"}},
        {"name":"raw","type":"bytes"}]}""";
  private static final String PAID_DATA =
      """
      {"order_id":{"long":4711},"total":"\\u0007\\u00c6","at":1772359200000001,"day":1,
       "tier":"GOLD","lines":[{"sku":"é"},{"sku":"b"}],"tags":{"a":0.5},"raw":"\\u00ff"}""";

  private record KafkaRecord(byte[] recordKey, byte[] value, Map<String, byte[]> binaryHeaders)
      implements Message {
    KafkaRecord(byte[] recordKey, byte[] value) {
      this(recordKey, value, Map.of());
    }

    @Override
    public byte[] body() {
      return value == null ? new byte[0] : value;
    }

    @Override
    public Map<String, String> properties() {
      return recordKey == null ? Map.of() : Map.of(RECORD_KEY, new String(recordKey, UTF_8));
    }

    @Override
    public byte[] headerBytes(String name) {
      return binaryHeaders.get(name);
    }

    @Override
    public String impliedKey() {
      return value == null ? property(RECORD_KEY) : null;
    }

    @Override
    public byte[] metadata() {
      return new byte[0];
    }
  }

  private final MockRegistry registry = new MockRegistry();

  @AfterEach
  void stop() {
    registry.close();
  }

  @Test
  void readsAvroWithReferencesUnionsAndLogicalTypes() throws IOException {
    Message paid = new KafkaRecord(null, frame(registerPaid(), avro(PAID_DATA, LINE, PAID)));
    assertThat(read("order_id", paid)).isEqualTo(new Job("shop.Paid", null, null, "4711", null));
    assertThat(payload(paid))
        .isEqualTo(
            """
            {"order_id":4711,"total":19.90,"at":"2026-03-01T10:00:00.000001Z","day":"1970-01-02",\
            "tier":"GOLD","lines":[{"sku":"é"},{"sku":"b"}],"tags":{"a":0.5},"raw":"/w=="}""");

    int requests = registry.requests.get();
    assertThat(read("lines.1.sku", paid).key()).isEqualTo("b");
    assertThat(registry.requests).hasValue(requests);
  }

  @Test
  void aRecordKeyIsTheSameUnderEverySchemaAndInATombstone() throws IOException {
    String pair = LINE.replace("}]", "},{\"name\":\"n\",\"type\":\"int\"}]");
    byte[] text =
        frame(registry.register("a", "AVRO", "\"string\""), avro("\"A-1\"", "\"string\""));
    byte[] one = frame(registry.register("b", "AVRO", LINE), avro("{\"sku\":\"A-1\"}", LINE));
    byte[] json = frame(registry.register("c", "JSON", "{}"), "\"A-1\"".getBytes(UTF_8));
    for (byte[] key : List.of(text, one, json, "A-1".getBytes(UTF_8))) {
      assertThat(read("kafka-key", new KafkaRecord(key, one)).key()).isEqualTo("A-1");
      assertThat(read("sku", new KafkaRecord(key, null)).key()).isEqualTo("A-1");
    }

    byte[] two = frame(registry.register("d", "AVRO", pair), avro("{\"sku\":\"A\",\"n\":2}", pair));
    assertThat(read("kafka-key", new KafkaRecord(two, one)).key())
        .isEqualTo("{\"sku\":\"A\",\"n\":2}");
    assertThat(read("kafka-key.n", new KafkaRecord(two, one)).key()).isEqualTo("2");
    assertThat(read("kafka-key.n", new KafkaRecord(two, null)).key()).isEqualTo("2");

    byte[] plainLong = ByteBuffer.allocate(8).putLong(4711).array();
    assertThat(read("kafka-key", new KafkaRecord(plainLong, one)).key())
        .isEqualTo(new String(plainLong, UTF_8));
  }

  @Test
  void readsProtobufByItsIndexesWithImportsAndFromAHeadersGuid() throws Exception {
    FileDescriptorProto lines =
        TextFormat.parse(
            """
            name: "line.proto" package: "shop" syntax: "proto3"
            message_type { name: "Line" field { name: "sku" number: 1 type: TYPE_STRING } }
            """,
            FileDescriptorProto.class);
    FileDescriptorProto events =
        TextFormat.parse(
            """
            name: "default" package: "shop" syntax: "proto3"
            dependency: ["line.proto", "google/protobuf/timestamp.proto", "google/type/money.proto",
                         "google/protobuf/wrappers.proto", "google/protobuf/struct.proto"]
            message_type { name: "Ping" field { name: "order_id" number: 1 type: TYPE_INT32 } }
            message_type { name: "Order" nested_type { name: "Paid"
              field { name: "order_id" number: 1 type: TYPE_UINT64 }
              field { name: "lines" number: 2 label: LABEL_REPEATED type_name: "Line" }
              field { name: "at" number: 3 type_name: ".google.protobuf.Timestamp" }
              field { name: "total" number: 4 type_name: ".google.type.Money" }
              field { name: "note" number: 5 type_name: ".google.protobuf.StringValue" }
              field { name: "more" number: 6 type_name: ".google.protobuf.Struct" }
              field { name: "tier" number: 7 type_name: "Tier" }
              field { name: "gift" number: 8 type_name: "Line" } } }
            enum_type { name: "Tier" value { name: "BASE" number: 0 } }
            """,
            FileDescriptorProto.class);
    FileDescriptor[] imports = {
      FileDescriptor.buildFrom(lines, new FileDescriptor[0]),
      TimestampProto.getDescriptor(),
      MoneyProto.getDescriptor(),
      WrappersProto.getDescriptor(),
      StructProto.getDescriptor()
    };
    Descriptor type =
        FileDescriptor.buildFrom(events, imports).getMessageTypes().get(1).getNestedTypes().get(0);
    DynamicMessage.Builder paid = DynamicMessage.newBuilder(type);
    TextFormat.merge(
        """
        order_id: 18446744073709551615 lines { sku: "a" } at { seconds: 1772359200 }
        total { currency_code: "EUR" units: 19 } note { value: "hi" }
        more { fields { key: "k" value { list_value { values { bool_value: true } } } } }
        """,
        paid);
    registry.register("lines/v1", "PROTOBUF", base64(lines));
    int id =
        registry.register("o", "PROTOBUF", base64(events), new Reference("line.proto", "lines/v1"));
    byte[] indexes = {4, 2, 0};
    byte[] data = paid.build().toByteArray();
    Message framed = new KafkaRecord(null, joined(frame(id, indexes), data));

    Job job = new Job("shop.Order.Paid", null, null, "18446744073709551615", null);
    assertThat(read("order_id", framed)).isEqualTo(job);
    assertThat(payload(framed))
        .isEqualTo(
            """
            {"order_id":18446744073709551615,"lines":[{"sku":"a"}],"at":"2026-03-01T10:00:00Z",\
            "total":{"currency_code":"EUR","units":19,"nanos":0},"note":"hi","more":{"k":[true]},\
            "tier":"BASE","gift":null}""");
    assertThat(read("order_id", new KafkaRecord(null, frame(id, new byte[] {0, 8, 7}))))
        .isEqualTo(new Job("shop.Ping", null, null, "7", null));

    UUID guid = MockRegistry.guid(id);
    byte[] header =
        ByteBuffer.allocate(20)
            .put((byte) 1)
            .putLong(guid.getMostSignificantBits())
            .putLong(guid.getLeastSignificantBits())
            .put(indexes)
            .array();
    assertThat(read("order_id", new KafkaRecord(null, data, Map.of("__value_schema_id", header))))
        .isEqualTo(job);
    assertThat(read("order_id", new KafkaRecord(null, frame(id, new byte[] {2, 18}))).obstacle())
        .isEqualTo(Reason.UNREADABLE);
  }

  @Test
  void damagedOrEndlessAvroIsRefused() throws IOException {
    int id = registerPaid();
    byte[] whole = avro(PAID_DATA, LINE, PAID);
    for (int length = 0; length <= whole.length + 1; length++) {
      Job job = read("order_id", new KafkaRecord(null, frame(id, Arrays.copyOf(whole, length))));
      assertThat(job.obstacle()).isEqualTo(length == whole.length ? null : Reason.UNREADABLE);
    }
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      byte[] damaged = whole.clone();
      damaged[2 + 1 + random.nextInt(whole.length - 3)] = (byte) random.nextInt();
      assertThat(read("order_id", new KafkaRecord(null, frame(id, damaged))).key())
          .isIn("4711", null);
    }

    byte[] twoBillion = {-2, -1, -1, -1, 14};
    int nulls = registry.register("n", "AVRO", "{\"type\":\"array\",\"items\":\"null\"}");
    int text = registry.register("s", "AVRO", "\"string\"");
    int cycle = registry.register("c", "AVRO", LINE.replace("\"string\"", "\"shop.Line\""));
    assertThat(read("0", new KafkaRecord(null, frame(nulls, twoBillion))).isUnread()).isTrue();
    assertThat(read("0", new KafkaRecord(null, frame(text, twoBillion))).isUnread()).isTrue();
    assertThat(read("sku", new KafkaRecord(null, frame(cycle, new byte[0]))).obstacle())
        .isEqualTo(Reason.TOO_LARGE);
  }

  @Test
  void onlyAKeyThatIsSurelyFramedWaitsForAnIdThatTheRegistryLacks() throws IOException {
    byte[] value = frame(registry.register("o", "AVRO", LINE), avro("{\"sku\":\"A\"}", LINE));
    JobReader reader = new JobReader(layout("kafka-key"));
    Message large = new KafkaRecord(ByteBuffer.allocate(8).putLong(5L << 24).array(), value);
    assertThat(reader.read(large).key()).isEqualTo(large.property(Message.RECORD_KEY));
    assertThat(reader.missingSchema(large)).isNull();

    Message newer = new KafkaRecord(frame(2, avro("\"A\"", "\"string\"")), value);
    assertThat(reader.read(newer).key()).isNull();
    assertThat(reader.missingSchema(newer)).hasMessageContaining("has no schema 2");

    Message tombstone = new KafkaRecord(newer.recordKey(), null);
    assertThat(reader.missingSchema(tombstone)).hasMessageContaining("has no schema 2");

    Message uuid = new KafkaRecord(frame(0x7d444840, new byte[11]), value);
    assertThat(reader.readNow(uuid).key()).isEqualTo(uuid.property(Message.RECORD_KEY));
  }

  @Test
  void aPlainLongIsNotReadByAnotherTopicsSchema() throws IOException {
    byte[] value =
        frame(registry.register("orders-value", "AVRO", LINE), avro("{\"sku\":\"A\"}", LINE));
    JobReader reader = routing("orders", "kafka-key");
    for (int id :
        List.of(
            1,
            registry.register("customers-key", "AVRO", "\"string\""),
            registry.register("orders-eu-key", "AVRO", "\"bytes\""),
            registry.register("notes-value", "JSON", "{}"))) {
      for (String end : List.of("\4ab", "[1]")) {
        byte[] plainLong = frame(id, end.getBytes(UTF_8));
        String text = new String(plainLong, UTF_8);
        assertThat(reader.read(new KafkaRecord(plainLong, value)).key()).isEqualTo(text);
        assertThat(reader.read(new KafkaRecord(plainLong, null)).key()).isEqualTo(text);
      }
    }
    byte[] notJson = frame(registry.register("Note", "JSON", "{}"), "abc".getBytes(UTF_8));
    assertThat(routing("events", "kafka-key").read(new KafkaRecord(notJson, null)).key())
        .isEqualTo(new String(notJson, UTF_8));
  }

  @ParameterizedTest
  @CsvSource({
    "orders, orders-value, orders-key",
    "orders, orders-value, shop.Line",
    "orders, orders-value, :.shop:orders-key",
    "orders, orders-shop.Bill, orders-shop.Line",
    "orders, shop.Bill, shop.Line",
    "orders, orders-key, purchases-key",
    "east.orders, east.orders-value, orders-key",
    "renamed, orders-value, orders-key"
  })
  void aKeyAsLongAsALongIsDecodedHoweverSubjectsAreNamed(
      String topic, String otherSubject, String keySubject) {
    registry.register(otherSubject, "AVRO", LINE);
    byte[] key = frame(registry.register(keySubject, "AVRO", LINE), "\4ab".getBytes(UTF_8));
    assertThat(routing(topic, "kafka-key").read(new KafkaRecord(key, null)).key()).isEqualTo("ab");
  }

  @Test
  void aValueOrALongerKeyIsDecodedByAnyTopicsSchema() {
    registry.register("orders-value", "AVRO", LINE);
    int copied = registry.register("purchases-value", "AVRO", LINE);
    Message record =
        new KafkaRecord(
            frame(copied, "\6abc".getBytes(UTF_8)), frame(copied, "\4ab".getBytes(UTF_8)));
    assertThat(routing("orders", "sku").read(record).key()).isEqualTo("ab");
    assertThat(routing("orders", "kafka-key").read(record).key()).isEqualTo("abc");
  }

  @Test
  void aRegistryNeedNotNameASchemasSubjects() {
    registry.become(MockRegistry.State.HIDING_USES);
    byte[] data = "\4ab".getBytes(UTF_8);
    byte[] value = frame(registry.register("orders-value", "AVRO", LINE), data);
    byte[] key = frame(registry.register("orders-key", "AVRO", LINE), data);
    registry.register("bills-shop.Bill", "AVRO", LINE);
    registry.alias("next-key", "orders-key");
    registry.alias("next-value", "orders-value");
    Message record = new KafkaRecord(key, value);

    assertThat(routing("orders", "sku").read(record).key()).isEqualTo("ab");
    assertThat(routing("orders", "kafka-key").read(record).key()).isEqualTo("ab");
    assertThat(routing("next", "kafka-key").read(record).key()).isEqualTo("ab");
    assertThat(routing("bills", "kafka-key").read(record).key()).isEqualTo(new String(key, UTF_8));
  }

  @Test
  void aKeyThatMayBeALongIsNotGuessedAtWhileTheRegistryIsDown() {
    registry.become(MockRegistry.State.FAILING);
    JobReader reader = routing("orders", "kafka-key");
    Message record = new KafkaRecord(frame(1, "\4ab".getBytes(UTF_8)), null);
    assertThat(reader.read(record).key()).isNull();
    assertThat(reader.missingSchema(record)).hasMessageContaining("answers 500");
  }

  @Test
  void aTombstoneFindsTheRoutesFieldInARecordKeyOfSeveral() throws IOException {
    String schema =
        """
        {"type":"record","name":"Key","fields":[
          {"name":"id","type":"long"},{"name":"line","type":"int"}]}""";
    String json = "{\"id\":7,\"line\":2}";
    byte[] framed = frame(registry.register("orders-key", "AVRO", schema), avro(json, schema));
    for (byte[] key : List.of(framed, json.getBytes(UTF_8))) {
      Message tombstone = new KafkaRecord(key, null);
      assertThat(read("id", tombstone)).isEqualTo(new Job(Job.TOMBSTONE, null, null, "7", null));
      assertThat(read("after.id", tombstone).key()).isEqualTo("7");
      assertThat(read("kafka-key", tombstone).key()).isEqualTo(json);
      assertThat(read("other", tombstone).key()).isEqualTo(json);
    }
    for (String plain : List.of("7", "A-7", "{7")) {
      assertThat(read("id", new KafkaRecord(plain.getBytes(UTF_8), null)).key()).isEqualTo(plain);
    }
  }

  @Test
  void aTombstoneKeepsItsPlainKeyWhileTheRegistryIsAskedAgain() {
    JobLayout layout = layout("kafka-key");
    JobReader reader = new JobReader(layout);
    Message tombstone = new KafkaRecord(ByteBuffer.allocate(8).putLong(5L << 24).array(), null);
    String key = reader.read(tombstone).key();
    assertThat(key).isEqualTo(tombstone.impliedKey());

    registry.become(MockRegistry.State.FAILING);
    Waits.forThat("the outage is noticed").until(() -> reader.missingSchema(tombstone) != null);
    assertThat(new PayloadReader(layout, false).deletedKey(tombstone)).isEqualTo(key);
  }

  private JobReader routing(String topic, String key) {
    return new JobReader(
        layout(key).withSchemas(Registries.at(registry.url()).forRouting(topic, List.of())));
  }

  @Test
  void jsonIsReadWhileTheRegistryIsDown() {
    registry.become(MockRegistry.State.FAILING);
    Message json = new KafkaRecord(null, frame(1, "{\"order_id\":7}".getBytes(UTF_8)));
    assertThat(read("order_id", json).key()).isEqualTo("7");
    assertThat(payload(json)).isEqualTo("{\"order_id\":7}");
    assertThat(new JobReader(layout("order_id")).missingSchema(json)).isNull();

    Message avro = new KafkaRecord(null, frame(1, new byte[] {'{', 2}));
    assertThat(new JobReader(layout("order_id")).missingSchema(avro)).isNotNull();
  }

  @Test
  void protobufWithTooManyValuesIsRefusedBeforeItIsParsed() throws IOException {
    FileDescriptorProto file =
        TextFormat.parse(
            """
            message_type { name: "Tree"
              field { name: "parts" number: 1 label: LABEL_REPEATED type_name: "Tree" }
              field { name: "note" number: 2 type: TYPE_STRING }
              field { name: "id" number: 3 type: TYPE_INT32 } }
            """,
            FileDescriptorProto.class);
    byte[] start = frame(registry.register("o", "PROTOBUF", base64(file)), new byte[] {0, 24, 7});
    byte[] parts = "\n\0".repeat(500_000).getBytes(UTF_8);
    for (int field : List.of(1, 2)) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      CodedOutputStream out = CodedOutputStream.newInstance(bytes);
      out.writeByteArray(field, parts);
      out.flush();
      assertThat(read("id", new KafkaRecord(null, joined(start, bytes.toByteArray()))).obstacle())
          .isEqualTo(field == 1 ? Reason.TOO_LARGE : null);
    }
  }

  private int registerPaid() {
    registry.register("line", "AVRO", LINE);
    return registry.register("orders-value", "AVRO", PAID, new Reference("shop.Line", "line"));
  }

  private JobLayout layout(String key) {
    return new JobLayout(
        Format.JSON,
        List.of(Locator.parse(key)),
        Map.of(),
        null,
        null,
        Registries.at(registry.url()));
  }

  private Job read(String key, Message message) {
    return new JobReader(layout(key)).read(message);
  }

  private String payload(Message message) {
    return new String(new PayloadReader(layout("order_id"), false).read(message).json(), UTF_8);
  }

  /** Encodes Avro's JSON form by the last of the schemas. */
  private static byte[] avro(String json, String... schemas) throws IOException {
    Schema.Parser parser = new Schema.Parser();
    Schema schema = null;
    for (String text : schemas) {
      schema = parser.parse(text);
    }
    Object datum =
        new GenericDatumReader<>(schema).read(null, DecoderFactory.get().jsonDecoder(schema, json));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Encoder encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);
    new GenericDatumWriter<>(schema).write(datum, encoder);
    return bytes.toByteArray();
  }

  private static String base64(FileDescriptorProto file) {
    return Base64.getEncoder().encodeToString(file.toByteArray());
  }

  private static byte[] joined(byte[] first, byte[] second) {
    return ByteBuffer.allocate(first.length + second.length).put(first).put(second).array();
  }
}
