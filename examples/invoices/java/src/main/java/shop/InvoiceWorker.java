package shop;

import dev.turnout.worker.JobContext;
import dev.turnout.worker.PermanentFailure;
import dev.turnout.worker.Worker;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;

/** The port of {@code App\Jobs\SendInvoice}. Variables make it a shadow or a candidate. */
public final class InvoiceWorker {
  record SendInvoice(long orderId) {}

  record Order(long id, long customerId, String email, long productId, long qty, long netCents) {}

  record Invoice(long orderId, long netCents, long vatCents, boolean paid) {}

  private static final URI CHARGES = URI.create(System.getenv("PAYMENTS_URL") + "/charges");

  private InvoiceWorker() {}

  public static void main(String[] arguments) {
    Worker.named("invoices")
        .set("format", "laravel")
        .set("key", "orderId")
        .set("dlq", "invoices.failed")
        .handle("App\\Jobs\\SendInvoice", SendInvoice.class, InvoiceWorker::send)
        .run();
  }

  static void send(SendInvoice payload, JobContext job) throws Exception {
    Order order = readAndLockCustomer(job, payload.orderId());
    long vat = Math.round(order.netCents() * 19 / 100.0);
    long total = order.netCents() + vat;
    boolean paid = charge(job, order, total);

    job.insert("invoices", new Invoice(order.id(), order.netCents(), vat, paid));
    if (paid) {
      update(job, "UPDATE stock SET qty = qty - ? WHERE id = ?", order.qty(), order.productId());
      update(job, "UPDATE customers SET spent = spent + ? WHERE id = ?", total, order.customerId());
    }

    String subject = (paid ? "Your invoice" : "Payment failed") + " for order " + order.id();
    job.effect(
        "mail",
        Map.of("to", order.email(), "subject", subject),
        () -> Mailer.send(order.email(), subject));
  }

  private static Order readAndLockCustomer(JobContext job, long id) throws SQLException {
    String sql =
        "SELECT o.*, c.email FROM orders o JOIN customers c ON c.id = o.customer_id"
            + " WHERE o.id = ? FOR UPDATE OF c";
    try (var select = job.connection().prepareStatement(sql)) {
      select.setLong(1, id);
      var row = select.executeQuery();
      if (!row.next()) {
        throw new PermanentFailure("There is no order " + id);
      }
      return new Order(
          id,
          row.getLong("customer_id"),
          row.getString("email"),
          row.getLong("product_id"),
          row.getLong("qty"),
          row.getLong("net_cents"));
    }
  }

  /** False if the card is declined. */
  private static boolean charge(JobContext job, Order order, long cents)
      throws IOException, InterruptedException {
    String body = "{\"order_id\": " + order.id() + ", \"cents\": " + cents + "}";
    HttpRequest request =
        HttpRequest.newBuilder(CHARGES)
            // PHP's built-in server does not take an upgrade to HTTP/2.
            .version(HttpClient.Version.HTTP_1_1)
            .timeout(Duration.ofSeconds(10))
            .header("Content-Type", "application/json")
            .header("Idempotency-Key", job.idempotencyKey("charge"))
            .POST(BodyPublishers.ofString(body))
            .build();
    int status = job.http().send(request, BodyHandlers.discarding()).statusCode();
    if (status >= 400 && status != 402) {
      throw new IOException("The payment service answered " + status);
    }
    return status != 402;
  }

  private static void update(JobContext job, String sql, long amount, long id) throws SQLException {
    try (var update = job.connection().prepareStatement(sql)) {
      update.setLong(1, amount);
      update.setLong(2, id);
      update.executeUpdate();
    }
  }
}
