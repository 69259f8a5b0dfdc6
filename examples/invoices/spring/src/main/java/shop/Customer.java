package shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

@Entity
@Table(name = "customers")
class Customer {
  @Id private Long id;
  private String email;
  private long spent;

  String email() {
    return email;
  }

  void spend(long cents) {
    spent += cents;
  }
}
