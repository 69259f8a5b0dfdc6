package dev.turnout.brokers.kafka.client;

import dev.turnout.common.SharedResources;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * Shares one admin client, with its thread and connections, among routes that connect the same way.
 * Only a few share each, because it sends one request at a time to each broker.
 */
final class SharedAdmin {
  private static final int MOST_USERS = 8;
  private static final SharedResources<List<Object>, SharedAdmin> ALL =
      new SharedResources<>(MOST_USERS, SharedAdmin::close);

  private final KafkaClientFactory clients;
  private @Nullable Admin admin;
  private ClockSetBackDetector clock = new ClockSetBackDetector();

  private SharedAdmin(KafkaClientFactory clients) {
    this.clients = clients;
  }

  /** Gives the same one to a user until it leaves. */
  static SharedAdmin join(KafkaClientFactory clients, Object user) {
    List<Object> connection = List.of(clients.settings().servers(), clients.settings().client());
    return ALL.join(connection, user, () -> new SharedAdmin(clients));
  }

  static void leave(Object user) {
    ALL.leave(user);
  }

  synchronized Admin get() {
    if (admin != null && clock.wasSetBack()) {
      replace(admin);
    }
    if (admin == null) {
      clock = new ClockSetBackDetector();
      admin = clients.admin();
    }
    return admin;
  }

  /** Has later calls use a new client. The other routes' calls on the old one may still finish. */
  @SuppressWarnings("ReferenceEquality")
  synchronized void replace(Admin stuck) {
    if (admin == stuck) {
      admin = null;
      CompletableFuture.delayedExecutor(clients.callTimeout().toMillis(), TimeUnit.MILLISECONDS)
          .execute(() -> stuck.close(Duration.ZERO));
    }
  }

  private synchronized void close() {
    if (admin != null) {
      admin.close(Duration.ZERO);
      admin = null;
    }
  }
}
