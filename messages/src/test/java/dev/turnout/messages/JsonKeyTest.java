package dev.turnout.messages;

import static dev.turnout.messages.Readers.locators;
import static dev.turnout.messages.Readers.read;
import static dev.turnout.messages.Readers.reader;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Base64;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonKeyTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"k":1001}                                  | k     | 1001
          {"k":"1001"}                                | k     | 1001
          {"k":"007"}                                 | k     | 007
          {"k":1001.0}                                | k     | 1001
          {"k":1.001e3}                               | k     | 1001
          {"k":-19.90}                                | k     | -19.9
          {"k":true}                                  | k     | 1
          {"k":123456789012345678901234567890}        | k     | 123456789012345678901234567890
          {"k":"\\ud83d\\ude9a \\u00e9\\/"}           | k     | 🚚 é/
          {"\\u006b":5}                               | k     | 5
          {"größe":5}                                 | größe | 5
          {"k":1,"k":2}                               | k     | 2
          {"x":{"k":1},"y":"\\"k\\":2","k":3}         | k     | 3
          {"a":[{"k":1},{"k":2}]}                     | a.1.k | 2
          {"a":{"1":{"k":2}}}                         | a.1.k | 2
          [7,8]                                       | 1     | 8
          \uFEFF { "k" : 1 , "e" : [ ] , "o" : { } }  | k     | 1
          """)
  void aKeyIsItsText(String body, String path, String key) {
    assertThat(read(Format.JSON, body, path)).isEqualTo(new Job(null, null, null, key, null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"x":{"k":1}}             | k   | KEY_MISSING
          {"a":{"k":1},"a":{}}      | a.k | KEY_MISSING
          {"a":5}                   | a.k | KEY_MISSING
          "k"                       | k   | KEY_MISSING
          {"k":null}                | k   | KEY_NULL
          {"k":""}                  | k   | KEY_NULL
          {"k":false}               | k   | KEY_NULL
          {"k":[1]}                 | k   | KEY_NOT_SCALAR
          {"k":{}}                  | k   | KEY_NOT_SCALAR
          {"k":1e999999999}         | k   | UNREADABLE
          {"k":"\\ud83d"}           | k   | UNREADABLE
          {"k":10                   | k   | UNREADABLE
          {"k":1,"note":"cut        | k   | UNREADABLE
          {"k":1,}                  | k   | UNREADABLE
          {"k":1}{"k":2}            | k   | UNREADABLE
          ''                        | k   | UNREADABLE
          """)
  void anUnusableKeySaysWhy(String body, String path, Reason reason) {
    assertThat(read(Format.JSON, body, path)).isEqualTo(new Job(null, null, null, null, reason));
  }

  @Test
  void bytesThatAreNotUtf8MatterOnlyInTheKey() {
    byte[] latin1 = "{\"k\":1,\"name\":\"Zoë\"}".getBytes(ISO_8859_1);

    assertThat(read(Format.JSON, latin1, "k").key()).isEqualTo("1");
    assertThat(read(Format.JSON, latin1, "name").obstacle()).isEqualTo(Reason.UNREADABLE);
  }

  @Test
  void theFirstPathThatGivesAKeyWins() {
    assertThat(read(Format.JSON, "{\"c\":3,\"b\":2,\"a\":null}", "z", "a", "b", "c").key())
        .isEqualTo("2");
    assertThat(read(Format.JSON, "{\"a\":null}", "z", "a", "y").obstacle())
        .isEqualTo(Reason.KEY_NULL);
  }

  @Test
  void aJobTypeMayHaveItsOwnKey() {
    JobReader reader =
        new JobReader(
            new JobLayout(
                Format.JSON,
                locators("order"),
                Map.of("refund", locators("refund.order")),
                Locator.parse("meta.id"),
                Locator.parse("meta.kind")));
    String body =
        "{\"id\":9,\"order\":1,\"refund\":{\"order\":2},\"meta\":{\"id\":7,\"kind\":\"%s\"}}";

    assertThat(reader.read(PlainMessage.of(body.formatted("refund"))))
        .isEqualTo(new Job("refund", "7", null, "2", null));
    assertThat(reader.read(PlainMessage.of(body.formatted("sale"))))
        .isEqualTo(new Job("sale", "7", null, "1", null));
  }

  @Test
  void aHeaderKeyNeedsNoReadableBody() {
    Message binary =
        new PlainMessage(
            new byte[] {8, -106, 1},
            Map.of("order", "42", "type", "paid"),
            Map.of("group_id", "g"));

    assertThat(reader(Format.JSON, "order", "header:order").read(binary))
        .isEqualTo(new Job("paid", null, null, "42", null));
    assertThat(reader(Format.JSON, "group-id").read(binary).key()).isEqualTo("g");
    assertThat(reader(Format.JSON, "header:other").read(binary).obstacle())
        .isEqualTo(Reason.KEY_MISSING);
  }

  @Test
  void theBrokersIdAndTypeComeBeforeTheBodys() {
    byte[] body = "{\"id\":1,\"message_id\":2,\"type\":\"body\"}".getBytes(UTF_8);
    Message message = new PlainMessage(body, Map.of(), Map.of("message_id", "m", "type", "broker"));

    assertThat(reader(Format.JSON, "id").read(message))
        .isEqualTo(new Job("broker", "m", null, "1", null));
    assertThat(read(Format.JSON, body, "id")).isEqualTo(new Job("body", "2", null, "1", null));
  }

  @Test
  void aWrappedMessageIsReadInsideAndATombstoneByItsImpliedKey() {
    record Delivered(
        Message content,
        String impliedKey,
        byte[] body,
        byte[] metadata,
        Map<String, String> headers,
        Map<String, String> properties)
        implements Message {}
    byte[] none = new byte[0];
    JobReader reader = reader(Format.JSON, "k");

    assertThat(
            reader
                .read(
                    new Delivered(
                        PlainMessage.of("{\"k\":1}"), null, none, none, Map.of(), Map.of()))
                .key())
        .isEqualTo("1");
    assertThat(reader.read(new Delivered(PlainMessage.of(""), "9", none, none, Map.of(), Map.of())))
        .isEqualTo(new Job(Job.TOMBSTONE, null, null, "9", null));
  }

  @Test
  void eachLimitAdmitsItsEdgeAndRefusesOneMore() throws IOException {
    IntFunction<String> nested =
        depth -> "{\"k\":1,\"x\":" + "[".repeat(depth - 1) + "]".repeat(depth - 1) + "}";
    IntFunction<String> sized = size -> "{\"k\":1}" + " ".repeat(size - 7);
    IntFunction<String> keyed = size -> "{\"k\":\"" + "x".repeat(size) + "\"}";

    assertThat(read(Format.JSON, nested.apply(512), "k").key()).isEqualTo("1");
    assertThat(read(Format.JSON, nested.apply(513), "k").obstacle()).isEqualTo(Reason.TOO_LARGE);
    assertThat(read(Format.JSON, sized.apply(16 << 20), "k").key()).isEqualTo("1");
    assertThat(read(Format.JSON, sized.apply((16 << 20) + 1), "k").obstacle())
        .isEqualTo(Reason.TOO_LARGE);
    assertThat(read(Format.JSON, gzip(sized.apply(16 << 20)), "k").key()).isEqualTo("1");
    assertThat(read(Format.JSON, gzip(sized.apply((16 << 20) + 1)), "k").obstacle())
        .isEqualTo(Reason.TOO_LARGE);
    assertThat(read(Format.JSON, keyed.apply(2048), "k").key()).hasSize(2048);
    assertThat(read(Format.JSON, keyed.apply(2049), "k").obstacle()).isEqualTo(Reason.UNREADABLE);
  }

  @Test
  void emptyGzipMembersDoNotOverflowTheStack() throws IOException {
    byte[] empty = gzip("");
    ByteArrayOutputStream members = new ByteArrayOutputStream();
    members.writeBytes(gzip("{\"k\":"));
    members.writeBytes(empty);
    members.writeBytes(gzip("1}"));
    assertThat(read(Format.JSON, members.toByteArray(), "k").key()).isEqualTo("1");

    for (int i = 0; i < 50_000; i++) {
      members.writeBytes(empty);
    }
    assertThat(read(Format.JSON, members.toByteArray(), "k").obstacle())
        .isEqualTo(Reason.UNREADABLE);
  }

  @Test
  void zlibIsReadLikeGzip() throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(packed)) {
      out.write("{\"k\":1}".getBytes(UTF_8));
    }

    assertThat(read(Format.JSON, packed.toByteArray(), "k").key()).isEqualTo("1");
    assertThat(read(Format.JSON, Base64.getEncoder().encode(packed.toByteArray()), "k").key())
        .isEqualTo("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"k\":1}", "{ \"k\": 1 }", "{\n\t\"k\": 1\n}\n"})
  void anObjectMayBeInLinesOfBase64(String json) {
    byte[] lines = Base64.getMimeEncoder(8, "\r\n".getBytes(UTF_8)).encode(json.getBytes(UTF_8));

    assertThat(read(Format.JSON, lines, "k").key()).isEqualTo("1");
  }

  private static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(text.getBytes(UTF_8));
    }
    return packed.toByteArray();
  }
}
