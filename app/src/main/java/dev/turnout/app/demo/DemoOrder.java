package dev.turnout.app.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Map;
import java.util.SplittableRandom;

/** The demo's job: invoice an order. */
record DemoOrder(
    @JsonProperty("id") String messageId, @JsonProperty("order_id") long number, BigDecimal net) {
  private static final ObjectMapper JSON = new ObjectMapper();

  static final String TYPE = "order.paid";

  /** Prices that look arbitrary and are the same on every run. */
  static DemoOrder numbered(long number) {
    return new DemoOrder(
        "order-" + number,
        number,
        BigDecimal.valueOf(new SplittableRandom(number).nextLong(10, 4000) * 5, 2));
  }

  static DemoOrder in(Message message) {
    try {
      JsonNode body = JSON.readTree(message.body());
      return new DemoOrder(
          body.path("id").asText(),
          body.path("order_id").asLong(),
          new BigDecimal(body.path("net").asText()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Message message() {
    String key = Long.toString(number);
    String body =
        JSON.createObjectNode()
            .put("id", messageId)
            .put("type", TYPE)
            .put("order_id", number)
            .put("net", net.toPlainString())
            .toString();
    return new PlainMessage(
        body.getBytes(UTF_8), Map.of(), Map.of("kafka_key", key, "group_id", key));
  }
}
