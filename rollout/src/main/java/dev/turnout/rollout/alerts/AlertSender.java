package dev.turnout.rollout.alerts;

import dev.turnout.common.Stopwatch;
import dev.turnout.comparator.Webhook;
import dev.turnout.comparator.report.Check;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;

/** Queues alerts and posts them to the webhook, retrying until it accepts them. */
public final class AlertSender {
  private static final int MOST_UNSENT = 1000;
  private static final Duration RETRY_AFTER = Duration.ofSeconds(5);

  /**
   * @param text the line that Slack and similar tools show
   * @param event the same word as the cause in the history
   */
  record Alert(String text, String route, String event, Instant at, List<Check> checks) {}

  private record Unsent(URI webhook, Alert alert) {}

  private final Supplier<Config> config;
  private final Clock clock;
  private final BlockingQueue<Unsent> unsent = new LinkedBlockingQueue<>(MOST_UNSENT);
  private final Stopwatch sinceFailure = new Stopwatch();

  public AlertSender(Supplier<Config> config, Clock clock) {
    this.clock = clock;
    this.config = config;
  }

  /** Never blocks. When the queue is full, the alert appears only in the log and the history. */
  public void send(RouteConfig route, String event, String text, List<Check> checks) {
    URI own = route.alerts().webhook();
    URI webhook = own == null ? config.get().reports().webhook() : own;
    if (webhook != null) {
      String line =
          "Turnout, route *%s*: %s".formatted(Webhook.plain(route.name()), Webhook.plain(text));
      boolean unused =
          unsent.offer(
              new Unsent(webhook, new Alert(line, route.name(), event, clock.instant(), checks)));
    }
  }

  public synchronized void deliver() {
    if (!sinceFailure.isUnder(RETRY_AFTER)) {
      Set<URI> failing = new HashSet<>();
      for (Unsent next : List.copyOf(unsent)) {
        if (!failing.contains(next.webhook()) && Webhook.post(next.webhook(), next.alert())) {
          unsent.remove(next);
        } else {
          failing.add(next.webhook());
          sinceFailure.start();
        }
      }
    }
  }
}
