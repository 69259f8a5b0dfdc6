package dev.turnout.spring.shop;

import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Query;

public interface Notes extends JpaRepository<Note, Long> {
  @Query(value = "SELECT count(*) FROM notes WHERE ?1 IS NULL OR body = ?1", nativeQuery = true)
  long countWith(String body);
}
