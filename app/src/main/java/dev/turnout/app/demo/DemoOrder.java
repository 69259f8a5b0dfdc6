package dev.turnout.app.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.turnout.common.Json;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import java.math.BigDecimal;
import java.util.Map;
import java.util.SplittableRandom;

/** The demo's job: invoice an order. */
record DemoOrder(
    @JsonProperty("id") String messageId, @JsonProperty("order_id") long number, BigDecimal net) {

  static final String TYPE = "order.paid";

  /** Prices that look arbitrary and are the same on every run. */
  static DemoOrder numbered(long number) {
    return new DemoOrder(
        "order-" + number,
        number,
        BigDecimal.valueOf(new SplittableRandom(number).nextLong(10, 4000) * 5, 2));
  }

  Message message() {
    String key = Long.toString(number);
    String body =
        Json.MAPPER
            .createObjectNode()
            .put("id", messageId)
            .put("type", TYPE)
            .put("order_id", number)
            .put("net", net.toPlainString())
            .toString();
    return new PlainMessage(
        body.getBytes(UTF_8), Map.of(), Map.of("kafka_key", key, "group_id", key));
  }
}
