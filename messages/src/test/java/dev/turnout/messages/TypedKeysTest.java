package dev.turnout.messages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Keys that are objects, or that lie inside a string or a frame. */
class TypedKeysTest {
  private static final String UUID = "7d444840-9dc0-41d1-b245-5ffdce74fad2";
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Written by Laravel 13, Symfony 7.4, Celery 5.6 and two versions of ramsey/uuid. */
  static Stream<Named<JsonNode>> captured() throws IOException {
    try (InputStream in = TypedKeysTest.class.getResourceAsStream("/typed-keys.jsonl")) {
      return JSON.readerFor(JsonNode.class).<JsonNode>readValues(in).readAll().stream()
          .map(line -> Named.of(line.get("name").asText(), line));
    }
  }

  @ParameterizedTest
  @MethodSource("captured")
  void theKeyAndThePayloadHoldTheValuesText(JsonNode line) throws IOException {
    Format format = Format.valueOf(line.get("format").asText().toUpperCase(Locale.ROOT));
    String path = line.get("path").asText();
    String key = line.get("key").asText();
    byte[] body = Base64.getDecoder().decode(line.get("body_base64").asText());
    Job job = Readers.read(format, body, path);
    assertThat(job.key()).isEqualTo(key);
    assertThat(job.obstacle()).isNull();

    if (!path.startsWith("payload.")) {
      JsonNode payload = JSON.readTree(payload(format, body, path).json());
      String last = path.substring(path.lastIndexOf('.') + 1);
      JsonNode value = last.equals("0") ? payload.at("/args/0") : payload.findValue(last);
      assertThat(value.asText()).isEqualTo(key);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {"Message":"{\\"order_id\\":4711}"}               | Message.order_id | 4711
          {"a":"{\\"b\\":\\"[7]\\"}"}                       | a.b.0            | 7
          "{\\"k\\":7}"                                     | k                | 7
          {"data":"eyJrIjo3fQ=="}                           | data.k           | 7
          {"a":"a:1:{s:1:\\"k\\";i:7;}"}                    | a.k              | 7
          {"order.id":4711}                                 | order.id         | 4711
          {"order":{},"a.b":{"c.d":7}}                      | a.b.c.d          | 7
          {"k":{"__type__":"money","__value__":{"id":7}}}   | k.id             | 7
          {"k":{"_aj_globalid":"gid://s/A::B/a%2Fb+c?t=1"}} | k                | a/b c
          {"k":{"_aj_serialized":"ActiveJob::Serializers::SymbolSerializer","value":"a"}} | k | a
          {"a":"{\\"k\\":7"}                                | a.k              | KEY_MISSING
          {"a":"{\\"k\\":null}"}                            | a.k              | KEY_NULL
          {"k":{"__type__":"base64","__value__":"/w=="}}    | k                | KEY_NOT_SCALAR
          {"k":{"__type__":"a","__value__":1,"more":2}}     | k                | KEY_NOT_SCALAR
          {"k":{"_aj_globalid":"gid://s/Order/%zz"}}        | k                | KEY_NOT_SCALAR
          """)
  void readsJson(String body, String path, String expected) {
    assertThat(keyOrReason(Readers.read(Format.JSON, body, path))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {"a":{"_aj_globalid":"gid://s/Order/7"},"b":8} | a b              | 8
          {"a":{"_aj_globalid":"gid://s/Order/7"}}       | a._aj_globalid   | gid://s/Order/7
          {"a":"gid://s/Order/7"}                        | a                | gid://s/Order/7
          {"a":"{\\"k\\":7}","b":8}                      | a.k b            | 8
          {"a":"{\\"k\\":7}"}                            | a                | {"k":7}
          {"a.k":7,"a":{"k":8}}                          | a.k              | 8
          """)
  void aPlainValueOnAnyPathWinsSoThatNoKeyChangesItsBucket(String body, String paths, String key) {
    assertThat(Readers.read(Format.JSON, body, paths.split(" ")).key()).isEqualTo(key);
  }

  @Test
  void readsUuidsThatWroteTheirOwnBytesAndReferencesPastThem() {
    String old = "C:16:\"Ramsey\\Uuid\\Uuid\":36:{" + UUID + "}";
    String body =
        "a:3:{s:1:\"a\";" + old + "s:1:\"b\";" + old.replace("7d", "8e") + "s:1:\"c\";r:3;}";
    assertThat(Readers.read(Format.PHP, body, "a").key()).isEqualTo(UUID);
    assertThat(Readers.read(Format.PHP, body, "c").key()).isEqualTo(UUID.replace("7d", "8e"));
    assertThat(new String(payload(Format.PHP, body.getBytes(UTF_8), "a").json(), UTF_8))
        .startsWith("{\"a\":\"" + UUID + "\"");
  }

  @Test
  void otherObjectsThatHoldAUuidStayObjects() {
    String uid = "s:6:\"\0*\0uid\";s:36:\"" + UUID + "\";";
    String body = "O:1:\"J\":1:{s:1:\"k\";O:4:\"User\":2:{" + uid + "s:1:\"n\";i:1;}}";
    assertThat(Readers.read(Format.PHP, body, "k").obstacle()).isEqualTo(Reason.KEY_NOT_SCALAR);
    assertThat(payload(Format.PHP, ("O:1:\"J\":1:{" + uid + "}").getBytes(UTF_8), "uid").json())
        .asString(UTF_8)
        .isEqualTo("{\"uid\":\"" + UUID + "\"}");
  }

  @Test
  void anActiveJobsArgumentsAreTheirValuesAndItsWrittenFormIsKept() {
    String arguments =
        """
        [{"_aj_globalid":"gid://shop/Order/7"},{"n":1.50,"s":"[1]","_aj_symbol_keys":["n"]}]\
        """;
    byte[] body =
        ("{\"class\":\"W\",\"wrapped\":\"ShipJob\",\"args\":[{\"arguments\":" + arguments + "}]}")
            .getBytes(UTF_8);
    assertThat(Readers.read(Format.SIDEKIQ, body, "args.0").key()).isEqualTo("7");
    PayloadReader.Payload payload = payload(Format.SIDEKIQ, body, "args.0");
    assertThat(payload.json())
        .asString(UTF_8)
        .isEqualTo("{\"args\":[\"7\",{\"n\":1.50,\"s\":\"[1]\"}]}");
    assertThat(payload.written()).asString(UTF_8).isEqualTo("{\"args\":" + arguments + "}");
  }

  @Test
  void readsJsonInAFrameWithoutARegistry() {
    String framed = "\0\0\0\0\7{\"order_id\":4711,\"id\":\"m-1\"}";
    Message record =
        new PlainMessage(
            framed.getBytes(UTF_8), Map.of(), Map.of("kafka_key", "\0\0\0\0\1{\"n\":5}"));
    assertThat(Readers.reader(Format.JSON, "order_id").read(record))
        .isEqualTo(new Job(null, "m-1", null, "4711", null));
    assertThat(Readers.reader(Format.JSON, "kafka-key.n").read(record).key()).isEqualTo("5");
    assertThat(Readers.reader(Format.JSON, "order_id", "kafka-key").read(record).key())
        .isEqualTo(record.property("kafka_key"));
    assertThat(new PayloadReader(Format.JSON).read(record).json())
        .asString(UTF_8)
        .isEqualTo(framed.substring(5));
  }

  @Test
  void aPathMayNameAWrapperThatTheBrokerRemoves() {
    record Wrapped(byte[] body, Message content, byte[] metadata) implements Message {}
    Message notification =
        new Wrapped(
            "{\"Message\":\"{\\\"k\\\":7}\"}".getBytes(UTF_8),
            PlainMessage.of("{\"k\":7}"),
            new byte[0]);
    assertThat(Readers.reader(Format.JSON, "k").read(notification).key()).isEqualTo("7");
    assertThat(Readers.reader(Format.JSON, "Message.k").read(notification).key()).isEqualTo("7");
  }

  @Test
  void theIdAndTheTypeAreReadLikeTheKey() {
    JobLayout layout =
        new JobLayout(
            Format.JSON,
            List.of(),
            Map.of("paid", Readers.locators("m.k")),
            Locator.parse("m.id"),
            Locator.parse("m.type"));
    Message message =
        PlainMessage.of("{\"m\":\"{\\\"k\\\":7,\\\"id\\\":1,\\\"type\\\":\\\"paid\\\"}\"}");
    assertThat(new JobReader(layout).read(message))
        .isEqualTo(new Job("paid", "1", null, "7", null));
  }

  @Test
  void aTypeInsideAStringPicksItsOwnKey() {
    JobLayout layout =
        new JobLayout(
            Format.JSON,
            Readers.locators("tenant"),
            Map.of("refund", Readers.locators("m.k")),
            null,
            Locator.parse("m.kind"));
    String body = "{\"tenant\":1,\"m\":\"{\\\"k\\\":7,\\\"kind\\\":\\\"refund\\\"}\"}";
    assertThat(new JobReader(layout).read(PlainMessage.of(body)).key()).isEqualTo("7");
  }

  @Test
  void plainJsonKeepsADiscriminatorThatIsNotKombus() {
    byte[] body = "{\"k\":{\"__type__\":\"card\",\"__value__\":1}}".getBytes(UTF_8);
    assertThat(payload(Format.JSON, body, "id").json()).isEqualTo(body);
  }

  @ParameterizedTest
  @CsvSource({"App\\OrderId, 30313233-3435-3637-3839-616263646566", "App\\Address, KEY_NOT_SCALAR"})
  void sixteenBytesAreAUuidInAClassThatIsNamedLikeAnId(String type, String expected) {
    for (String form :
        List.of("O:11:\"%s\":1:{s:5:\"bytes\";s:16:\"%s\";}", "C:11:\"%s\":16:{%s}")) {
      String body = "a:1:{s:1:\"k\";" + form.formatted(type, "0123456789abcdef") + "}";
      assertThat(keyOrReason(Readers.read(Format.PHP, body, "k"))).isEqualTo(expected);
    }
  }

  private static String keyOrReason(Job job) {
    return job.key() != null ? job.key() : job.obstacle().name();
  }

  private static PayloadReader.Payload payload(Format format, byte[] body, String path) {
    return new PayloadReader(
            new JobLayout(format, Readers.locators(path), Map.of(), null, null), false)
        .read(new PlainMessage(body, Map.of(), Map.of()));
  }
}
