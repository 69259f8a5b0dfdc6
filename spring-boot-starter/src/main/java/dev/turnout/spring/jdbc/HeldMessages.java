package dev.turnout.spring.jdbc;

import static java.util.Objects.requireNonNull;

import dev.turnout.spring.support.Proxies;
import dev.turnout.worker.CurrentJob;
import dev.turnout.worker.PermanentFailure;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.util.ReflectionUtils;

/**
 * The brokers' transactions in which a job's templates have sent. They commit when the handler has
 * succeeded, and before the job does: a job that has committed is never repeated, so a crash would
 * lose what it had yet to send.
 */
public final class HeldMessages {
  /** By name, since an application may have none of these libraries. */
  private record Methods(String commit, @Nullable String rollback, String close) {}

  private static final Map<String, Methods> HOLDERS =
      Map.of(
          "org.springframework.amqp.rabbit.connection.RabbitResourceHolder",
          new Methods("commitAll", "rollbackAll", "closeAll"),
          "org.springframework.kafka.core.KafkaResourceHolder",
          new Methods("commit", "rollback", "close"),
          // Closing a session rolls it back.
          "org.springframework.jms.connection.JmsResourceHolder",
          new Methods("commitAll", null, "closeAll"));

  /** Sixteen such jobs at once stay within RabbitMQ's 2,047 channels for a connection. */
  private static final int MOST_HELD = 100;

  private static final String FIELD = "resourceHolder";

  /** Spring's holder of a channel, a producer or a session. */
  record BrokerTransaction(Object holder, Methods methods) {
    /** {@code owner} is a callback, or a transaction manager's object for one transaction. */
    static Optional<BrokerTransaction> in(Object owner) {
      DirectFieldAccessor fields = new DirectFieldAccessor(owner);
      Object holder =
          owner.getClass().getName().startsWith("org.springframework.")
                  && fields.isReadableProperty(FIELD)
              ? fields.getPropertyValue(FIELD)
              : null;
      for (Class<?> type = holder == null ? null : holder.getClass();
          type != null;
          type = type.getSuperclass()) {
        Methods methods = HOLDERS.get(type.getName());
        if (methods != null) {
          return Optional.of(new BrokerTransaction(requireNonNull(holder), methods));
        }
      }
      return Optional.empty();
    }

    /** Leaves a transaction manager a holder with which it can neither commit nor close. */
    void takeFrom(Object owner) {
      new DirectFieldAccessor(owner)
          .setPropertyValue(
              FIELD,
              Proxies.around(
                  holder,
                  call ->
                      call.getMethod().getName().matches("(commit|close)(All)?|getOriginalSession")
                          ? null
                          : call.proceed()));
    }

    void end(boolean commit) {
      try {
        call(commit ? methods.commit() : methods.rollback());
      } finally {
        call(methods.close());
      }
    }

    private void call(@Nullable String name) {
      if (name != null) {
        var method = requireNonNull(ReflectionUtils.findMethod(holder.getClass(), name));
        ReflectionUtils.makeAccessible(method);
        ReflectionUtils.invokeMethod(method, holder);
      }
    }
  }

  private final Queue<BrokerTransaction> held = new ConcurrentLinkedQueue<>();
  private volatile boolean overflowed;

  private HeldMessages() {}

  /** If it throws, the transaction is still the caller's to roll back. */
  static void hold(CurrentJob job, BrokerTransaction transaction) {
    HeldMessages messages = job.state(HeldMessages.class, HeldMessages::new);
    if (messages.held.size() >= MOST_HELD) {
      messages.overflowed = true;
      throw tooMany();
    }
    messages.held.add(transaction);
    job.afterFailure(
        () -> {
          if (messages.held.remove(transaction)) {
            transaction.end(false);
          }
        });
  }

  /** Call when a handler has returned. A broker that refuses fails the job. */
  public static void send() throws SQLException {
    CurrentJob job = CurrentJob.get().orElseThrow();
    HeldMessages messages = job.state(HeldMessages.class, HeldMessages::new);
    // The handler may have caught the refusal.
    if (messages.overflowed) {
      throw tooMany();
    }
    if (!messages.held.isEmpty()) {
      job.prepareToCommit();
    }
    for (var next = messages.held.poll(); next != null; next = messages.held.poll()) {
      next.end(true);
    }
  }

  private static PermanentFailure tooMany() {
    return new PermanentFailure(
        "A job may send in at most %d transactions, since each keeps a channel or a producer until the job ends. Put one transaction around the loop."
            .formatted(MOST_HELD));
  }
}
