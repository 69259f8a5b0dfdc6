package dev.turnout.faults;

import dev.turnout.faults.HistoryEvent.Origin;
import dev.turnout.faults.HistoryEvent.Side;
import dev.turnout.testkit.TestMessage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Holds each message's side against the shares between its publishing and its arrival. */
final class SideChecker {
  /**
   * An arrival, with the positions of both ends and the range of shares in between.
   *
   * @param rolledBack whether one rollback held all the way
   */
  private record Trip(
      RouteHistory.Arrival arrival,
      int bucket,
      int from,
      int to,
      int floor,
      int ceiling,
      boolean rolledBack) {
    String at(int share) {
      return "%s in bucket %d at share %d".formatted(arrival.sample().id(), bucket, share);
    }
  }

  private final List<Trip> trips = new ArrayList<>();
  private final NavigableMap<Integer, HistoryEvent.Refused> refusals = new TreeMap<>();
  private final NavigableMap<Integer, HistoryEvent.Isolated> isolations = new TreeMap<>();

  SideChecker(RouteHistory history) {
    NavigableMap<Integer, Integer> floors = new TreeMap<>(Map.of(-1, 0));
    NavigableMap<Integer, Integer> ceilings = new TreeMap<>(Map.of(-1, 0));
    Map<TestMessage, Integer> publishedAt = new HashMap<>();
    int rolledBackSince = Integer.MAX_VALUE;
    List<HistoryEvent> events = history.events();
    for (int position = 0; position < events.size(); position++) {
      HistoryEvent event = events.get(position);
      if (event instanceof HistoryEvent.Floor floor) {
        floors.put(position, floor.share());
      } else if (event instanceof HistoryEvent.Ceiling ceiling) {
        ceilings.put(position, ceiling.share());
      } else if (event instanceof HistoryEvent.Refused refused) {
        refusals.put(position, refused);
      } else if (event instanceof HistoryEvent.Isolated isolated) {
        isolations.put(position, isolated);
      } else if (event instanceof HistoryEvent.Known known
          && known.fact() == HistoryEvent.Fact.ROLLED_BACK) {
        rolledBackSince = known.holds() ? Math.min(rolledBackSince, position) : Integer.MAX_VALUE;
      } else if (event instanceof HistoryEvent.Published sent) {
        publishedAt.put(sent.sample(), position);
      } else if (event instanceof HistoryEvent.Received received) {
        RouteHistory.Arrival arrival = history.arrival(received).orElse(null);
        if (arrival != null) {
          int from = publishedAt.getOrDefault(arrival.sample(), 0);
          trips.add(
              new Trip(
                  arrival,
                  arrival.sample().bucket(history.terms.salt()),
                  from,
                  position,
                  Collections.min(floors.tailMap(floors.floorKey(from)).values()),
                  Collections.max(ceilings.tailMap(ceilings.floorKey(from)).values()),
                  rolledBackSince < from));
        }
      }
    }
  }

  /** On the candidate, although no share covered it. */
  Stream<String> aboveShare() {
    return trips.stream()
        .filter(trip -> trip.arrival.side() == Side.CANDIDATE && trip.bucket >= trip.ceiling * 100)
        .map(trip -> trip.at(trip.ceiling));
  }

  /** On the candidate, although it was published after a rollback that nobody has resumed. */
  Stream<String> fedAfterRollback() {
    return trips.stream()
        .filter(trip -> trip.arrival.side() == Side.CANDIDATE && trip.rolledBack)
        .map(trip -> trip.arrival.sample().id());
  }

  /** Their order is not promised, since a router that is cut off misses handovers. */
  Set<TestMessage> underWayInIsolation() {
    return trips.stream()
        .filter(
            trip ->
                isolations.tailMap(trip.from).values().stream()
                    .anyMatch(isolated -> isolated.since() <= trip.to))
        .map(trip -> trip.arrival.sample())
        .collect(Collectors.toSet());
  }

  /** On legacy, although every share covered it and the candidate refused nothing. */
  Stream<String> strayed() {
    return owed()
        .filter(trip -> trip.arrival.side() == Side.LEGACY)
        .map(trip -> trip.at(trip.floor));
  }

  /** How many arrivals {@link #strayed} has a say on. */
  long owedToCandidate() {
    return owed().count();
  }

  private Stream<Trip> owed() {
    return trips.stream()
        .filter(trip -> trip.arrival.origin() == Origin.SOURCE && trip.bucket < trip.floor * 100)
        .filter(
            trip ->
                refusals.tailMap(trip.from).values().stream()
                    .noneMatch(refused -> refused.since() <= trip.to));
  }
}
