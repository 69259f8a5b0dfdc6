package dev.turnout.app.demo;

import dev.turnout.capture.Sql;
import dev.turnout.common.Json;
import dev.turnout.worker.JobContext;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;

/** The demo's job. Every side runs it as it is: nothing here asks whether it is the shadow. */
record InvoiceJob(Invoicing version, URI charges) {
  private record Invoice(
      long orderId, int customerId, BigDecimal net, BigDecimal tax, String status) {}

  void run(DemoOrder order, JobContext job)
      throws IOException, SQLException, InterruptedException, Invoicing.GatewayTimeout {
    BigDecimal tax = version.tax(order);
    BigDecimal total = order.net().add(tax);
    boolean paid = charge(order, total, job);
    job.insert(
        "invoices",
        new Invoice(
            order.number(), order.customer(), order.net(), tax, paid ? "paid" : "declined"));
    if (paid) {
      Sql sql = new Sql(job.connection());
      sql.update("UPDATE stock SET qty = qty - ? WHERE id = ?", order.qty(), order.product());
      // SQLite adds in floating point.
      sql.update(
          "UPDATE customers SET balance = ROUND(balance + ?, 2) WHERE id = ?",
          total,
          order.customer());
    }
  }

  /** False if the card is declined. */
  private boolean charge(DemoOrder order, BigDecimal total, JobContext job)
      throws IOException, InterruptedException, Invoicing.GatewayTimeout {
    version.connect(order);
    String body =
        Json.MAPPER
            .createObjectNode()
            .put("order_id", order.number())
            .put("amount", total)
            .toString();
    HttpRequest request =
        HttpRequest.newBuilder(charges)
            .header("Content-Type", "application/json")
            .header("Idempotency-Key", job.idempotencyKey("charge"))
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .build();
    int status = job.http().send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
    if (status != DemoPayments.CHARGED && status != DemoPayments.DECLINED) {
      throw new IOException("The payment service answered " + status + ".");
    }
    return status == DemoPayments.CHARGED;
  }
}
