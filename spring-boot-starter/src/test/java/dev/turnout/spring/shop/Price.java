package dev.turnout.spring.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;

/** Hibernate keeps it in its second-level cache. */
@Entity
@Table(name = "prices")
@Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
public class Price {
  @Id public int id;
  public int cents;

  protected Price() {}

  public Price(int id, int cents) {
    this.id = id;
    this.cents = cents;
  }
}
