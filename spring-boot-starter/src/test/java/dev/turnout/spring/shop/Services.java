package dev.turnout.spring.shop;

import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.util.concurrent.CompletableFuture;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;

@Service
public class Services {
  /** Its action runs after the commit. */
  public record Saved(Runnable action) {}

  @PersistenceContext private EntityManager entities;

  @Transactional
  public void persist(Object entity) {
    entities.persist(entity);
  }

  @Transactional
  public void required(Runnable work) {
    work.run();
  }

  @Transactional(propagation = Propagation.REQUIRES_NEW)
  public void requiresNew(Runnable work) {
    work.run();
  }

  @Transactional(readOnly = true)
  public void readOnly(Runnable work) {
    work.run();
  }

  @Async
  public CompletableFuture<Void> async(Runnable work) {
    work.run();
    return CompletableFuture.completedFuture(null);
  }

  @TransactionalEventListener
  public void afterCommit(Saved event) {
    event.action().run();
  }
}
