package dev.turnout.spring.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import jakarta.persistence.TableGenerator;

/** Takes its ids from a table in blocks, as Hibernate does by default on MySQL. */
@Entity
@Table(name = "notes")
public class Note {
  @Id
  @GeneratedValue(strategy = GenerationType.TABLE, generator = "ids")
  @TableGenerator(
      name = "ids",
      table = "ids",
      pkColumnName = "name",
      valueColumnName = "next_id",
      initialValue = 1000)
  private Long id;

  private String body;

  protected Note() {}

  public Note(String body) {
    this.body = body;
  }
}
