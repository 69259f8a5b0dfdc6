package dev.turnout.brokers.rabbitmq.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import dev.turnout.brokers.rabbitmq.internal.HeaderTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Whatever the client writes, {@link EncodedProperties} and {@link HeaderTable} read the same.
 * Jazzer can drive it too, as its target class.
 */
public final class AnyHeaders {
  private static final int PREFIX_BYTES = 12;
  private static final int SHORT_CHARS = 80;

  private AnyHeaders() {}

  /** The broker passes on only well-formed tables, so each comma ends a header's name. */
  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    String text = new String(input, StandardCharsets.ISO_8859_1);
    String brief = cut(text);
    Map<String, Object> headers = new LinkedHashMap<>();
    for (String name : text.split(",", 50)) {
      headers.put(cut(name), value(name));
    }
    String before = input.length % 2 == 0 ? brief : null;
    EncodedProperties list =
        written(
            new AMQP.BasicProperties.Builder().contentType(before).headers(headers).type(brief));

    assertThat(list.text(AmqpProperty.CONTENT_TYPE)).isEqualTo(before);
    assertThat(list.text(AmqpProperty.TYPE)).isEqualTo(brief);
    assertThat(list.headers().entries().stream().map(HeaderTable.Entry::name))
        .containsExactlyInAnyOrderElementsOf(headers.keySet());
    headers.forEach(
        (name, value) -> {
          String read = list.headers().text(name);
          assertThat(read == null).isEqualTo(value == null);
          if (value instanceof String || value instanceof Number || value instanceof Boolean) {
            assertThat(read).isEqualTo(value.toString());
          }
        });
    assertThat(list.with(list.headers()).bytes()).isEqualTo(list.bytes());
    EncodedProperties longer = list.with(AmqpProperty.REPLY_TO, AmqpProperty.shortString(brief));
    assertThat(longer.with(AmqpProperty.REPLY_TO, null).bytes()).isEqualTo(list.bytes());
  }

  private static EncodedProperties written(AMQP.BasicProperties.Builder properties)
      throws IOException {
    byte[] frame = properties.build().toFrame(1, 0).getPayload();
    return new EncodedProperties(Arrays.copyOfRange(frame, PREFIX_BYTES, frame.length));
  }

  private static String cut(String text) {
    return text.substring(0, Math.min(text.length(), SHORT_CHARS));
  }

  private static Object value(String text) {
    int hash = text.hashCode();
    Object[] values = {
      null,
      text,
      text.getBytes(UTF_8),
      hash % 2 == 0,
      (byte) hash,
      (short) hash,
      hash,
      (long) hash,
      (float) hash,
      (double) hash,
      BigDecimal.valueOf(hash, 2),
      new Date(1000L * (hash >>> 1)),
      List.of(text, hash),
      Map.of("inner", Map.of(cut(text), text))
    };
    return values[Math.floorMod(hash, values.length)];
  }
}
