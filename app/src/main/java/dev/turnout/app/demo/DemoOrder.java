package dev.turnout.app.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.turnout.common.Json;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import java.math.BigDecimal;
import java.util.Map;
import java.util.SplittableRandom;

/** The demo's message: an order to charge and invoice. */
record DemoOrder(
    @JsonProperty("id") String messageId,
    @JsonProperty("order_id") long number,
    int customer,
    int product,
    int qty,
    BigDecimal net) {

  static final String TYPE = "order.placed";

  /** Few of each, so that other orders change a job's rows before its shadow runs. */
  static final int CUSTOMERS = 50;

  static final int PRODUCTS = 8;

  /** Orders that look arbitrary and are the same on every run. */
  static DemoOrder numbered(long number) {
    SplittableRandom random = new SplittableRandom(number);
    BigDecimal net = BigDecimal.valueOf(random.nextLong(10, 4000) * 5, 2);
    return new DemoOrder(
        "order-" + number,
        number,
        1 + random.nextInt(CUSTOMERS),
        1 + random.nextInt(PRODUCTS),
        1 + random.nextInt(3),
        net);
  }

  Message message() {
    String key = Long.toString(number);
    String body =
        Json.MAPPER
            .createObjectNode()
            .put("id", messageId)
            .put("type", TYPE)
            .put("order_id", number)
            .put("customer", customer)
            .put("product", product)
            .put("qty", qty)
            .put("net", net.toPlainString())
            .toString();
    return new PlainMessage(
        body.getBytes(UTF_8), Map.of(), Map.of("kafka_key", key, "group_id", key));
  }
}
