package dev.turnout.faults;

import dev.turnout.faults.HistoryEvent.Origin;
import dev.turnout.faults.HistoryEvent.Side;
import dev.turnout.testkit.TestMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What happened to one route, in order. Thread-safe. */
final class RouteHistory {
  /**
   * @param salt of the route's buckets
   * @param exactlyOnce whether duplicates are promised not to occur
   * @param replaysOnce the same for replayed dead letters
   */
  record Terms(String salt, boolean exactlyOnce, boolean replaysOnce, boolean ordered) {}

  /** A published message that came out of a live queue. */
  record Arrival(TestMessage sample, Origin origin, Side side) {}

  final Terms terms;
  private final List<HistoryEvent> events = new ArrayList<>();
  private final Map<Integer, HistoryEvent.Published> published = new HashMap<>();
  private final Set<Integer> awaited = new TreeSet<>();

  RouteHistory(Terms terms) {
    this.terms = terms;
  }

  synchronized void add(HistoryEvent event) {
    events.add(event);
    if (event instanceof HistoryEvent.Published sent) {
      published.put(sent.sample().number(), sent);
      if (sent.origin() != Origin.SHADOW) {
        awaited.add(sent.sample().number());
      }
    } else if (event instanceof HistoryEvent.Unconfirmed unsure) {
      awaited.remove(unsure.sample().number());
    } else if (event instanceof HistoryEvent.Received received && received.side() != Side.SHADOW) {
      awaited.remove(TestMessage.numberIn(received.body()));
    }
  }

  synchronized List<HistoryEvent> events() {
    return List.copyOf(events);
  }

  synchronized int size() {
    return events.size();
  }

  /** The numbers of confirmed messages that have come out of no live queue. */
  synchronized List<Integer> awaited() {
    return List.copyOf(awaited);
  }

  synchronized int publishedCount() {
    return published.size();
  }

  /** What was published under the id in this body. */
  synchronized Optional<HistoryEvent.Published> original(String body) {
    return Optional.ofNullable(published.get(TestMessage.numberIn(body)));
  }

  <T extends HistoryEvent> Stream<T> all(Class<T> kind) {
    return events().stream().filter(kind::isInstance).map(kind::cast);
  }

  long total(HistoryEvent.Tally tally) {
    return all(HistoryEvent.Counted.class)
        .filter(counted -> counted.tally() == tally)
        .mapToLong(HistoryEvent.Counted::count)
        .sum();
  }

  Stream<HistoryEvent.Received> received() {
    return all(HistoryEvent.Received.class);
  }

  Stream<Arrival> arrivals() {
    return received().flatMap(one -> arrival(one).stream());
  }

  Optional<Arrival> arrival(HistoryEvent.Received one) {
    return original(one.body())
        .filter(sent -> one.side() != Side.SHADOW)
        .map(sent -> new Arrival(sent.sample(), sent.origin(), one.side()));
  }

  /** Every arrival of a message after its first. */
  List<Arrival> repeats() {
    Set<TestMessage> seen = new HashSet<>();
    return arrivals().filter(arrival -> !seen.add(arrival.sample())).toList();
  }

  /** How many messages reached both live sides. */
  long onBothSides() {
    return arrivals().distinct().count() - arrivals().map(Arrival::sample).distinct().count();
  }
}
