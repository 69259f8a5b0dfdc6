package dev.turnout.spring.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.PostPersist;
import jakarta.persistence.Table;
import jakarta.persistence.Transient;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;

/** Hibernate keeps it in its second-level cache. */
@Entity
@Table(name = "prices")
@Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
public class Price {
  @Id public int id;
  public int cents;
  @Transient public Runnable onInsert = () -> {};

  protected Price() {}

  public Price(int id, int cents) {
    this.id = id;
    this.cents = cents;
  }

  @PostPersist
  void inserted() {
    onInsert.run();
  }
}
