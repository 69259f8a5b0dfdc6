package shop;

import dev.turnout.worker.Dependency;
import dev.turnout.worker.JobContext;
import dev.turnout.worker.PermanentFailure;
import dev.turnout.worker.Worker;
import java.time.Duration;

/** The port of {@code App\Jobs\SendInvoice}. Variables make it a shadow or a candidate. */
public final class InvoiceWorker {
  record SendInvoice(long orderId) {}

  record Invoice(long orderId, long netCents, long vatCents) {}

  private static final Dependency MAIL = new Dependency("mail", Duration.ofSeconds(5));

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
    long id = payload.orderId();
    try (var select = job.connection().prepareStatement("SELECT * FROM orders WHERE id = ?")) {
      select.setLong(1, id);
      var order = select.executeQuery();
      if (!order.next()) {
        throw new PermanentFailure("There is no order " + id);
      }
      long net = order.getLong("net_cents");
      job.insert("invoices", new Invoice(id, net, Math.round(net * 19 / 100.0)));

      String key = job.idempotencyKey("email");
      var email = new Mailer.Email(order.getString("email"), "Your invoice for order " + id, key);
      job.effect("email", email, () -> MAIL.run(() -> Mailer.send(email)));
    }
  }
}
