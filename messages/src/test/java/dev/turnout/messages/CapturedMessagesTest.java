package dev.turnout.messages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.messages.encoding.BodyDecoder;
import dev.turnout.messages.formats.AttemptReset;
import dev.turnout.messages.formats.FailedMessage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CapturedMessagesTest {
  private static final String ALL = "dev.turnout.messages.Captured#all";
  private static final Map<String, Reason> OBSTACLES =
      Map.of(
          "laravel-redis-null-key", Reason.KEY_NULL,
          "laravel-redis-model-collection", Reason.KEY_NOT_SCALAR,
          "laravel-redis-encrypted", Reason.ENCRYPTED,
          "laravel-redis-chain", Reason.CHAINED,
          "laravel-redis-chain-second-link", Reason.CHAINED,
          "laravel-redis-batch", Reason.BATCHED,
          "laravel-13-database-encrypted", Reason.ENCRYPTED,
          "laravel-13-database-chain", Reason.CHAINED,
          "laravel-13-database-batch", Reason.BATCHED,
          "laravel-13-database-unique", Reason.UNIQUE);

  @ParameterizedTest
  @MethodSource(ALL)
  void readsAsExpected(Captured captured) {
    JsonNode expect = captured.expect();
    assertThat(captured.read(captured.keyField()))
        .isEqualTo(
            new Job(
                expect.get("job_type").textValue(),
                expect.get("message_id").textValue(),
                (Integer) expect.get("attempt").numberValue(),
                expect.get("key").textValue(),
                OBSTACLES.get(captured.name())));
  }

  @ParameterizedTest
  @MethodSource(ALL)
  void readsTheSameWhenCompressedOrSavedWithATrailingNewline(Captured captured) throws IOException {
    byte[] body = BodyDecoder.unpack(captured.message().body());
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(body);
    }
    byte[] saved =
        ByteBuffer.allocate(body.length + 2).put(body).put("\r\n".getBytes(UTF_8)).array();

    for (byte[] other :
        List.of(packed.toByteArray(), Base64.getEncoder().encode(packed.toByteArray()), saved)) {
      assertThat(read(captured, other)).isEqualTo(captured.read(captured.keyField()));
    }
  }

  @ParameterizedTest
  @MethodSource(ALL)
  void aCutBodyNeverGivesAnotherKey(Captured captured) {
    byte[] body = captured.message().body();
    String key = captured.expect().get("key").textValue();
    for (int length = 0; length < body.length; length += 1 + body.length / 400) {
      Job job = read(captured, Arrays.copyOf(body, length));
      assertThat(job.key()).as("cut at %d", length).isIn(null, key);
      assertThat(job.key() != null || job.obstacle() != null).isTrue();
    }
  }

  @ParameterizedTest
  @MethodSource(ALL)
  void aDamagedBodyGivesAKeyOrAReasonInEveryFormat(Captured captured) {
    Random random = new Random(captured.name().hashCode());
    byte[] tokens = "\0\"\\{}[]:;,0919-aOsiRrCENu".getBytes(UTF_8);
    for (Format format : Format.values()) {
      JobReader reader = Readers.reader(format, captured.keyField());
      for (int i = format == captured.format() ? 1500 : 50; i > 0; i--) {
        byte[] body = captured.message().body().clone();
        for (int hits = 1 + random.nextInt(3); hits > 0; hits--) {
          body[random.nextInt(body.length)] =
              random.nextInt(4) == 0
                  ? (byte) random.nextInt()
                  : tokens[random.nextInt(tokens.length)];
        }
        Job job = reader.read(new PlainMessage(body, captured.message().headers(), Map.of()));
        assertThat(job.key() != null || job.obstacle() != null).isTrue();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"php", "json"})
  void aSignedMessageIsNeverEdited(String serializer) throws IOException {
    Message signed = Captured.named("symfony-7-doctrine-" + serializer + "-signed-retry").message();
    Message wrapped =
        new PlainMessage(Format.SYMFONY.selfContainedBody(signed), Map.of(), Map.of());
    FailedMessage failed = FailedMessage.read(Format.SYMFONY, signed.body(), signed.headers());

    assertThat(AttemptReset.reset(Format.SYMFONY, signed)).isNull();
    assertThat(AttemptReset.reset(Format.SYMFONY, wrapped)).isNull();
    assertThat(failed.body()).isEqualTo(signed.body());
    assertThat(failed.headers()).isEqualTo(signed.headers());
    assertThat(failed.reason()).startsWith("App\\GatewayTimeout: gateway said");
  }

  @Test
  void aSignatureOfTheBodyAloneLetsTheRetriesGo() throws IOException {
    Message signed = Captured.named("symfony-7-doctrine-json-signed-retry").message();
    Map<String, String> headers = new HashMap<>(signed.headers());
    headers.put("Body-Sign", "0123abcd");

    FailedMessage failed = FailedMessage.read(Format.SYMFONY, signed.body(), headers);

    assertThat(failed.body()).isEqualTo(signed.body());
    assertThat(headers.keySet()).anyMatch(name -> name.endsWith("RedeliveryStamp"));
    assertThat(failed.headers().keySet())
        .contains("Body-Sign")
        .noneMatch(name -> name.endsWith("RedeliveryStamp"));
  }

  private static Job read(Captured captured, byte[] body) {
    return Readers.reader(captured.format(), captured.keyField())
        .read(
            new PlainMessage(body, captured.message().headers(), captured.message().properties()));
  }
}
