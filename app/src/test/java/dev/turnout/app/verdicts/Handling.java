package dev.turnout.app.verdicts;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one side does with one message. It starts as a success, which a script may change. */
final class Handling {
  /** {@code charge} is JSON, or empty. */
  record Attempt(String outcome, String charge) {}

  final String side;
  final Order order;

  /** How many messages the route's candidate has taken so far. */
  final int live;

  final List<Attempt> attempts = new ArrayList<>();
  @Nullable String version;
  @Nullable Integer invoiced;
  int durationMillis;
  boolean booked = true;
  boolean deadLettered;

  Handling(String side, Order order, int live) {
    this.side = side;
    this.order = order;
    this.live = live;
    durationMillis = 20 + order.number() % 10;
    succeed();
  }

  void succeed() {
    endAs(new Attempt("success", charge("")));
    invoiced = order.cents();
  }

  /** Reports this outcome, having done nothing. */
  void report(String outcome) {
    endAs(new Attempt(outcome, ""));
    invoiced = null;
  }

  /** Charges in a first attempt that then gives up, and again in the second. */
  void chargeTwice() {
    attempts.add(0, new Attempt("retry", attempts.get(0).charge()));
  }

  void sendIdempotencyKey() {
    endAs(new Attempt("success", charge(",\"idempotency_key\":\"k" + order.number() + "\"")));
  }

  private void endAs(Attempt attempt) {
    attempts.clear();
    attempts.add(attempt);
  }

  private String charge(String more) {
    return "{\"type\":\"charge\",\"cents\":" + order.cents() + more + "}";
  }

  /** Its outcome lines. */
  String lines() {
    StringBuilder lines = new StringBuilder();
    for (int i = 0; i < attempts.size(); i++) {
      Attempt attempt = attempts.get(i);
      lines.append(
          "{\"message_id\":\"m-%d\",\"attempt\":%d,\"outcome\":\"%s\",\"duration_ms\":%d,\"time\":%d,\"version\":%s,\"effects\":[%s]}\n"
              .formatted(
                  order.number(),
                  i + 1,
                  attempt.outcome(),
                  durationMillis,
                  System.currentTimeMillis(),
                  version == null ? "null" : "\"" + version + "\"",
                  attempt.charge()));
    }
    return lines.toString();
  }
}
