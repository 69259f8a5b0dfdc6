package dev.turnout.router;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.routing.Source;
import dev.turnout.common.Causes;
import dev.turnout.common.Stopwatch;
import dev.turnout.config.Split;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Moves the candidate's backlog to legacy, by the same rules for sending as live traffic. */
final class ReclaimPass {
  private static final Duration WAIT = Duration.ofMillis(200);
  private static final Duration IDLE = Duration.ofSeconds(1);
  private static final Duration FINISH_WITHIN = Duration.ofSeconds(5);

  private ReclaimPass() {}

  /**
   * Returns when the candidate's queue yields nothing more, or {@code wanted} turns false.
   *
   * @param patience how much longer than usual to wait for a further message
   */
  static void run(
      Broker broker,
      InFlightBatch.Context route,
      Split split,
      Duration patience,
      BooleanSupplier wanted,
      Consumer<@Nullable String> held) {
    RouteDirective directive = RouteDirective.routing(split);
    try (Source source = broker.backlog(requireNonNull(route.topology().candidate()))) {
      InFlightBatches batches = new InFlightBatches(source, route, () -> directive);
      Stopwatch idle = Stopwatch.started();
      while (wanted.getAsBoolean() && idle.isUnder(IDLE.plus(patience))) {
        String before = batches.problem();
        if (batches.runOnce(directive, WAIT)) {
          idle.start();
        }
        if (!Objects.equals(before, batches.problem())) {
          held.accept(batches.problem());
        }
      }
      batches.finish(FINISH_WITHIN);
      if (batches.problem() != null) {
        throw new BrokerException(batches.problem());
      }
    } catch (CompletionException e) {
      throw Causes.unwrap(e) instanceof BrokerException cause ? cause : e;
    } finally {
      route.unrecorded().abandon();
    }
  }
}
