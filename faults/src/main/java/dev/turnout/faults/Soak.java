package dev.turnout.faults;

import dev.turnout.faults.HistoryEvent.Side;
import dev.turnout.testkit.TestBroker;
import dev.turnout.testkit.Turnout;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** One router with a route on each broker, at a steady rate, through reloads and reconnects. */
final class Soak {
  private static final int PER_SECOND = 20;
  private static final Duration STEP = Duration.ofSeconds(15);
  private static final List<Integer> SHARES = List.of(25, 50, 75, 50);

  /** One broker's route. */
  private static final class Route {
    final RouteQueues queues;
    final RouteHistory history;
    final NetworkProxy wire;
    final RouteTraffic traffic;
    final Outcomes outcomes;

    Route(TestBroker broker) {
      queues = new RouteQueues(broker.fixture(broker.layouts.get(0)));
      history =
          new RouteHistory(
              new RouteHistory.Terms(
                  broker.label(), queues.broker.exactlyOnce(), false, queues.broker.ordered()));
      history.add(new HistoryEvent.Ceiling(Collections.max(SHARES)));
      outcomes = new Outcomes(history);
      wire = new NetworkProxy(queues.broker.routeYaml());
      traffic = new RouteTraffic(queues, history, Duration.ofSeconds(1), PER_SECOND);
      traffic.attend(Side.SHADOW);
    }
  }

  private final List<Route> routes;
  private final Turnout turnout;
  private final Map<Usage, List<Long>> readings = new EnumMap<>(Usage.class);

  private Soak(List<Route> routes, Turnout turnout) {
    this.routes = routes;
    this.turnout = turnout;
  }

  /** Whether every promise held and everything levelled off. */
  static boolean run(List<TestBroker> brokers, Duration length, Path launcher) throws IOException {
    try (Turnout turnout = new Turnout().through(launcher)) {
      Soak soak = new Soak(brokers.stream().map(Route::new).toList(), turnout);
      soak.play(length);
      return soak.judge();
    }
  }

  private void play(Duration length) throws IOException {
    configure(0);
    turnout.start();
    routes.forEach(route -> route.traffic.produce());
    Instant began = Instant.now();
    System.out.println("Minute " + List.of(Usage.values()));
    for (int step = 1; step <= length.dividedBy(STEP); step++) {
      Duration left = Duration.between(Instant.now(), began.plus(STEP.multipliedBy(step)));
      ProgressWaiter.pass(left.isNegative() ? Duration.ZERO : left);
      if (step % 4 == 0) {
        System.out.println(step / 4 + " " + measure());
      }
      for (Route route : routes) {
        if (!route.outcomes.reportNew(turnout, Set.of(Side.values()))) {
          route.history.add(new HistoryEvent.Stalled("outcomes were not stored"));
        }
        if (step % 2 == 0) {
          route.wire.cut();
          route.wire.mend(true);
        }
      }
      configure(step);
    }
  }

  private void configure(int step) {
    int share = SHARES.get(step % SHARES.size());
    turnout.configure(
        "retention: {evidence: 60s, copies: 60s}\nroutes:\n"
            + routes.stream()
                .map(
                    route ->
                        route.wire.divert(route.queues.yaml(route.history.terms, share, 30, "")))
                .collect(Collectors.joining()));
  }

  private List<Long> measure() throws IOException {
    List<Long> now = new ArrayList<>();
    for (Usage usage : Usage.values()) {
      long value =
          usage.read(turnout.router().handle().pid(), turnout.folder().resolve("turnout.db"));
      readings.computeIfAbsent(usage, unused -> new ArrayList<>()).add(value);
      now.add(value);
    }
    return now;
  }

  private boolean judge() {
    boolean passed = true;
    routes.forEach(route -> route.traffic.stopProducing());
    for (Route route : routes) {
      RouteHistory history = route.history;
      ProgressWaiter.within(ProgressWaiter.LIMIT, () -> history.awaited().isEmpty());
      route.traffic.sweep();
      Map<Checker, List<String>> broken = Checker.judge(history);
      passed &= broken.isEmpty();
      System.out.printf(
          "%s: %d messages, %d duplicates%n%s",
          history.terms.salt(),
          history.publishedCount(),
          history.repeats().size(),
          Checker.describe(broken));
    }
    for (Map.Entry<Usage, List<Long>> one : readings.entrySet()) {
      boolean level = one.getKey().levelsOff(one.getValue());
      passed &= level;
      System.out.printf(
          "%s by thirds: %s %s%n",
          one.getKey(), Usage.thirds(one.getValue()), level ? "levels off" : "STILL GROWS");
    }
    return passed;
  }
}
