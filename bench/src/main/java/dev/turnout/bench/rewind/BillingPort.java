package dev.turnout.bench.rewind;

import dev.turnout.capture.Sql;
import dev.turnout.common.Json;
import dev.turnout.worker.Handler;
import dev.turnout.worker.JobContext;
import dev.turnout.worker.PermanentFailure;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The Java port of the billing job. It is the same code live and in shadow. */
record BillingPort(String payments, IntFunction<@Nullable PlantedBug> bugs)
    implements Handler<Order> {
  @Override
  public void handle(Order order, JobContext job) throws Exception {
    PlantedBug bug = bugs.apply(order.orderId());
    Sql sql = new Sql(job.connection());
    String email =
        sql.text("SELECT email FROM customers WHERE id = ? FOR UPDATE", order.customerId());
    Map<Integer, Integer> prices = new HashMap<>();
    sql.list("SELECT id, price_cents FROM stock", row -> Map.entry(row.getInt(1), row.getInt(2)))
        .forEach(price -> prices.put(price.getKey(), price.getValue()));
    int total =
        order.lines().stream()
            .mapToInt(line -> line.qty() * prices.getOrDefault(line.stockId(), 0))
            .sum();
    String charge = charge(order, total, job.http(), bug);

    LocalDateTime now = LocalDateTime.now(ZoneOffset.UTC);
    long number =
        sql.number("SELECT COUNT(*) FROM invoices WHERE customer_id = ?", order.customerId())
            + (bug == PlantedBug.NUMBERS_FROM_ZERO ? 0 : 1);
    long invoice =
        insert(
            sql,
            "INSERT INTO invoices (customer_id, order_id, number, total_cents, charge_id, due_on, created_at) VALUES (?, ?, ?, ?, ?, ?, ?)",
            bug == PlantedBug.BILLS_ANOTHER_CUSTOMER ? Order.CUSTOMERS + 1 : order.customerId(),
            order.orderId(),
            number,
            total + (bug == PlantedBug.IS_A_CENT_OFF ? 1 : 0),
            bug == PlantedBug.FORGETS_THE_CHARGE ? null : charge,
            now.toLocalDate().plusDays(bug == PlantedBug.IS_DUE_A_DAY_LATE ? 31 : 30),
            now.plusHours(bug == PlantedBug.WRITES_LOCAL_TIME ? 2 : 0));
    // Unlike legacy, it writes the last line first.
    for (int i = order.lines().size() - 1; i >= (bug == PlantedBug.DROPS_A_LINE ? 1 : 0); i--) {
      Order.Line line = order.lines().get(i);
      int price =
          prices.getOrDefault(line.stockId(), 0)
              * (bug == PlantedBug.PRICES_THE_WHOLE_LINE ? 1 + line.qty() : 1);
      job.insert(
          "invoice_lines",
          Map.of(
              "invoice_id",
              invoice,
              "stock_id",
              line.stockId(),
              "qty",
              bug == PlantedBug.SWAPS_QUANTITY_AND_PRODUCT ? 10 + line.stockId() : line.qty(),
              "price_cents",
              price));
    }
    for (Order.Line line : order.lines()) {
      sql.update(
          "UPDATE stock SET qty = qty - ? WHERE id = ?",
          line.qty()
              * (bug == PlantedBug.LOWERS_STOCK_TWICE ? 2 : bug == PlantedBug.LEAVES_STOCK ? 0 : 1),
          line.stockId());
    }
    sql.update(
        "UPDATE customers SET balance_cents = balance_cents + ?, updated_at = COALESCE(?, updated_at), email = ? WHERE id = ?",
        bug == PlantedBug.LOWERS_THE_BALANCE ? -total : total,
        bug == PlantedBug.LEAVES_THE_TIME_OF_UPDATE ? null : now,
        bug == PlantedBug.WIPES_THE_ADDRESS ? "" : email,
        order.customerId());
    if (bug != PlantedBug.SENDS_NO_MAIL) {
      job.effect(
          "mail",
          Map.of(
              "to",
              bug == PlantedBug.MAILS_SOMEONE_ELSE ? "other@example.com" : email,
              "subject",
              "Invoice "
                  + (bug == PlantedBug.NAMES_THE_ORDER_IN_THE_MAIL ? order.orderId() : invoice)),
          () -> {});
    }
  }

  /** Gives the new row's id. MySQL has no RETURNING. */
  private static long insert(Sql sql, String statement, @Nullable Object... values)
      throws SQLException {
    try (PreparedStatement insert =
        sql.connection().prepareStatement(statement, new String[] {"id"})) {
      for (int i = 0; i < values.length; i++) {
        insert.setObject(i + 1, values[i]);
      }
      insert.executeUpdate();
      ResultSet keys = insert.getGeneratedKeys();
      keys.next();
      return keys.getLong(1);
    }
  }

  private String charge(Order order, int total, HttpClient http, @Nullable PlantedBug bug)
      throws IOException, InterruptedException {
    String body =
        Json.write(
            Map.of(
                "order",
                bug == PlantedBug.QUOTES_THE_ORDER_NUMBER
                    ? Integer.toString(order.orderId())
                    : order.orderId(),
                "amount",
                bug == PlantedBug.CHARGES_A_HUNDREDFOLD ? 100 * total : total,
                "currency",
                bug == PlantedBug.CHARGES_DOLLARS ? "USD" : "EUR",
                "api_key",
                "key-of-the-port"));
    HttpRequest.Builder request =
        HttpRequest.newBuilder(
                URI.create(
                    (bug == PlantedBug.CHARGES_THE_TEST_SERVICE ? "http://127.0.0.1:1" : payments)
                        + "/v1/charges"))
            .POST(HttpRequest.BodyPublishers.ofString(body));
    if (bug != PlantedBug.FORGETS_TO_AUTHENTICATE) {
      request.header("Authorization", "Bearer credential-of-the-port");
    }
    if (bug != PlantedBug.SENDS_NO_IDEMPOTENCY_KEY) {
      request.header("Idempotency-Key", "order-" + order.orderId());
    }
    HttpResponse<String> answer = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    if (bug == PlantedBug.CHARGES_TWICE) {
      http.send(
          request.setHeader("Idempotency-Key", "again-" + order.orderId()).build(),
          HttpResponse.BodyHandlers.discarding());
    } else if (bug == PlantedBug.LOOKS_THE_CUSTOMER_UP) {
      http.send(
          HttpRequest.newBuilder(URI.create(payments + "/v1/customers/" + order.customerId()))
              .build(),
          HttpResponse.BodyHandlers.discarding());
    }
    if (answer.statusCode() == 402 && bug != PlantedBug.BILLS_A_DECLINED_CARD) {
      throw new PermanentFailure("The card was declined.");
    } else if (answer.statusCode() == 503 && bug != PlantedBug.TAKES_A_503_FOR_SUCCESS) {
      throw new IOException("The payment service is unavailable.");
    }
    return Json.MAPPER.readTree(answer.body()).path("id").asText();
  }
}
