package shop;

import dev.turnout.spring.TurnoutHandler;
import dev.turnout.worker.JobContext;
import jakarta.persistence.EntityManager;
import jakarta.persistence.LockModeType;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.mail.SimpleMailMessage;
import org.springframework.mail.javamail.JavaMailSender;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class InvoiceJobs {
  record SendInvoice(long orderId) {}

  record Order(long id, long customerId, long productId, long qty, long netCents) {}

  private final JdbcClient jdbc;
  private final EntityManager entities;
  private final Payments payments;
  private final JavaMailSender mail;

  InvoiceJobs(JdbcClient jdbc, EntityManager entities, Payments payments, JavaMailSender mail) {
    this.jdbc = jdbc;
    this.entities = entities;
    this.payments = payments;
    this.mail = mail;
  }

  @TurnoutHandler("App\\Jobs\\SendInvoice")
  @Transactional
  public void send(SendInvoice payload, JobContext job) {
    Order order =
        jdbc.sql("SELECT * FROM orders WHERE id = ?")
            .param(payload.orderId())
            .query(Order.class)
            .single();
    Customer customer =
        entities.find(Customer.class, order.customerId(), LockModeType.PESSIMISTIC_WRITE);
    long vat = Math.round(order.netCents() * 19 / 100.0);
    long total = order.netCents() + vat;
    boolean paid = payments.charge(order.id(), total, job.idempotencyKey("charge"));

    entities.persist(new Invoice(order.id(), order.netCents(), vat, paid));
    if (paid) {
      jdbc.sql("UPDATE stock SET qty = qty - ? WHERE id = ?")
          .params(order.qty(), order.productId())
          .update();
      customer.spend(total);
    }

    SimpleMailMessage message = new SimpleMailMessage();
    message.setTo(customer.email());
    message.setSubject((paid ? "Your invoice" : "Payment failed") + " for order " + order.id());
    message.setText("Total: " + total + " cents");
    mail.send(message);
  }
}
