package dev.turnout.router;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.Source;
import dev.turnout.brokers.Stopwatch;
import dev.turnout.config.Split;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Moves the candidate's backlog to legacy, by the same rules for sending as live traffic. */
final class Reclaim {
  private static final Duration WAIT = Duration.ofMillis(200);
  private static final Duration IDLE = Duration.ofSeconds(1);
  private static final Duration FINISH_WITHIN = Duration.ofSeconds(5);

  private Reclaim() {}

  /** Returns when the candidate's queue yields nothing more, or {@code wanted} turns false. */
  static void pass(
      Broker broker,
      Flight.Route route,
      Split split,
      BooleanSupplier wanted,
      Consumer<@Nullable String> held) {
    Course course = Course.routing(split);
    try (Source source = broker.backlog(requireNonNull(route.topology().candidate()))) {
      Flights flights = new Flights(source, route, () -> course);
      Stopwatch idle = Stopwatch.started();
      while (wanted.getAsBoolean() && idle.isUnder(IDLE)) {
        String before = flights.problem();
        if (flights.turn(course, WAIT)) {
          idle.start();
        }
        if (!Objects.equals(before, flights.problem())) {
          held.accept(flights.problem());
        }
      }
      flights.finish(FINISH_WITHIN);
      if (flights.problem() != null) {
        throw new BrokerException(flights.problem());
      }
    } catch (CompletionException e) {
      throw e.getCause() instanceof BrokerException cause ? cause : e;
    } finally {
      route.unrecorded().abandon();
    }
  }
}
