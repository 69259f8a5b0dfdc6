package dev.turnout.brokers.kafka.client;

import dev.turnout.brokers.kafka.KafkaSettings;
import java.time.Duration;
import java.util.ArrayList;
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
  private static final List<SharedAdmin> ALL = new ArrayList<>();

  private final KafkaSettings settings;
  private int users;
  private @Nullable Admin admin;
  private ClockSetBackDetector clock = new ClockSetBackDetector();

  private SharedAdmin(KafkaSettings settings) {
    this.settings = settings;
  }

  static SharedAdmin join(KafkaSettings settings) {
    synchronized (ALL) {
      SharedAdmin shared =
          ALL.stream()
              .filter(each -> each.users < MOST_USERS && each.settings.connectsLike(settings))
              .findFirst()
              .orElseGet(() -> new SharedAdmin(settings));
      if (shared.users++ == 0) {
        ALL.add(shared);
      }
      return shared;
    }
  }

  void leave() {
    synchronized (ALL) {
      if (--users > 0) {
        return;
      }
      ALL.remove(this);
    }
    close();
  }

  synchronized Admin get() {
    if (admin != null && clock.wasSetBack()) {
      replace(admin);
    }
    if (admin == null) {
      clock = new ClockSetBackDetector();
      admin = new KafkaClientFactory(settings).admin();
    }
    return admin;
  }

  /** Has later calls use a new client. The other routes' calls on the old one may still finish. */
  @SuppressWarnings("ReferenceEquality")
  synchronized void replace(Admin stuck) {
    if (admin == stuck) {
      admin = null;
      CompletableFuture.delayedExecutor(
              KafkaClientFactory.CALL_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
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
