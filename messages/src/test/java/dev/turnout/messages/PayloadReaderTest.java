package dev.turnout.messages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class PayloadReaderTest {
  private static String json(Format format, String body) {
    Message message = new PlainMessage(body.getBytes(UTF_8), Map.of(), Map.of());
    return new String(new PayloadReader(format).read(message).json(), UTF_8);
  }

  static Stream<Captured> keyed() throws IOException {
    return Captured.all().stream().filter(one -> one.expect().path("key").isTextual());
  }

  @ParameterizedTest
  @MethodSource("keyed")
  void everyFrameworksPayloadIsJsonThatHoldsTheKeyAndNoEnvelope(Captured one) throws IOException {
    JsonNode payload =
        new ObjectMapper().readTree(new PayloadReader(one.format()).read(one.message()).json());
    assertThat(leaves(payload)).contains(one.expect().get("key").asText());
    assertThat(payload.toString()).doesNotContain("Stamp", "displayName", "jid");
  }

  @Test
  void aNotificationsWrapperNamesItsRecipients() throws IOException {
    Captured one =
        Captured.all().stream()
            .filter(each -> each.name().equals("laravel-redis-notification"))
            .findFirst()
            .orElseThrow();
    JsonNode payload =
        new ObjectMapper()
            .readTree(new PayloadReader(Format.LARAVEL, true).read(one.message()).json());
    assertThat(payload.path("orderId").asInt()).isEqualTo(1014);
    assertThat(payload.at("/$wrapper/notifiables/id/0").asInt()).isEqualTo(77);
  }

  private static Stream<String> leaves(JsonNode node) {
    return node.isContainerNode()
        ? node.valueStream().flatMap(PayloadReaderTest::leaves)
        : Stream.of(node.asText());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      a:2:{i:0;d:0.1;i:1;d:1.0E+25;}              | [0.1,1.0E+25]
      a:2:{i:1;b:1;i:0;N;}                        | {"1":true,"0":null}
      a:2:{s:1:"a";a:1:{i:0;i:7;}s:1:"b";R:2;}    | {"a":[7],"b":[7]}
      O:1:"A":2:{s:2:"me";r:1;s:1:"n";d:INF;}     | {"me":null,"n":"Infinity"}
      """)
  void writesPhpValuesAsJson(String php, String json) {
    assertThat(json(Format.PHP, php)).isEqualTo(json);
  }

  @Test
  void refusesReferencesThatWouldExpandWithoutEnd() {
    StringBuilder php = new StringBuilder("a:61:{i:0;a:0:{}");
    for (int level = 1; level <= 60; level++) {
      php.append("i:%d;a:2:{i:0;R:%d;i:1;R:%2$d;}".formatted(level, level + 1));
    }
    assertThatThrownBy(() -> json(Format.PHP, php + "}"))
        .hasMessage(Reason.TOO_LARGE.explanation());
  }
}
