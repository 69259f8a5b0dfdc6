package shop;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

@Entity
@Table(name = "invoices")
class Invoice {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  private Long id;

  private long orderId;
  private long netCents;
  private long vatCents;
  private boolean paid;

  Invoice() {}

  Invoice(long orderId, long netCents, long vatCents, boolean paid) {
    this.orderId = orderId;
    this.netCents = netCents;
    this.vatCents = vatCents;
    this.paid = paid;
  }
}
