package dev.turnout.rollout.deadletters;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.common.Stopwatch;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Job;
import dev.turnout.messages.JobReader;
import dev.turnout.messages.Side;
import dev.turnout.rollout.RouteAccess;
import dev.turnout.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pass through the dead letters and parked messages that some sides had when it was opened. */
public final class DeadLetterScan implements AutoCloseable {
  /** Only a pass that is opened to remove letters may do so. */
  public enum Purpose {
    LOOK,
    REMOVE
  }

  private record Box(Letterbox place, DeadLetterReader letters, long edition) {}

  private final Map<Letterbox, LetterboxTurn> turns = new HashMap<>();
  private final List<Box> boxes = new ArrayList<>();
  private final JobReader reader;
  private final Predicate<RouteDeadLetter> filter;
  private final ReportedFailures failures;
  private int current;
  private long seen;
  private final Stopwatch age = Stopwatch.started();
  private @Nullable Duration timeLimit;
  private volatile boolean interrupted;

  private DeadLetterScan(
      RouteConfig route, Predicate<RouteDeadLetter> filter, ReportedFailures failures) {
    reader = new JobReader(route.layout());
    this.filter = filter;
    this.failures = failures;
  }

  /** Opens a pass that only looks. */
  public static DeadLetterScan open(
      RouteConfig route,
      RouteAccess access,
      Store store,
      Set<Side> sides,
      Predicate<RouteDeadLetter> filter) {
    return open(route, access, store, sides, filter, Purpose.LOOK);
  }

  /**
   * Reads no message yet, but may wait for another pass to end. This and the other calls fail if
   * the broker or the store does.
   */
  public static DeadLetterScan open(
      RouteConfig route,
      RouteAccess access,
      Store store,
      Set<Side> sides,
      Predicate<RouteDeadLetter> filter,
      Purpose purpose) {
    ReportedFailures failures = new ReportedFailures(store, route.name());
    return open(route, access, store, Letterbox.of(access, sides), filter, purpose, failures);
  }

  /** The same, for a caller that makes many passes and keeps the failures between them. */
  public static DeadLetterScan open(
      RouteConfig route,
      RouteAccess access,
      Store store,
      List<Letterbox> places,
      Predicate<RouteDeadLetter> filter,
      Purpose purpose,
      ReportedFailures failures) {
    failures.expire();
    DeadLetterScan letters = new DeadLetterScan(route, filter, failures);
    try {
      for (Letterbox place : places) {
        // The turn comes first, since a reader notes the queue's length as it opens.
        if (purpose == Purpose.REMOVE || holdsLetters(access, place)) {
          letters.turns.put(place, LetterboxTurn.take(store, route.name(), place));
        }
        long edition = LetterboxTurn.edition(store, route.name(), place);
        letters.boxes.add(new Box(place, reader(route.name(), access, store, place), edition));
      }
      return letters;
    } catch (RuntimeException e) {
      letters.close();
      throw e;
    }
  }

  private static boolean holdsLetters(RouteAccess access, Letterbox place) {
    if (place.parked()) {
      return false;
    }
    try (DeadLetterReader box = access.letterbox(place.side())) {
      return box.holdsLetters();
    }
  }

  private static DeadLetterReader reader(
      String route, RouteAccess access, Store store, Letterbox place) {
    Side side = place.side();
    DeadLetterReader box =
        place.parked()
            ? new ParkedMessageReader(store, access.broker(), route, side)
            : access.letterbox(side);
    return box.removes() ? box : new ReplayTrackingReader(box, store.replayed(), route, side);
  }

  /** A sentence on the side effect of reading the dead letters; empty when there is none. */
  public Optional<String> costOfLooking() {
    return boxes.stream()
        .map(Box::letters)
        .filter(box -> box.size() > 0)
        .map(DeadLetterReader::costOfLooking)
        .filter(Objects::nonNull)
        .findFirst();
  }

  /** About how many there are. It counts those that the pass will skip, such as on Kafka. */
  public long size() {
    return boxes.stream().mapToLong(box -> box.letters().size()).sum();
  }

  /** Whether another pass would give the letters in the same order. */
  public boolean hasOrder() {
    return boxes.stream().allMatch(box -> box.letters().hasOrder());
  }

  /** How much of the pass is done, from 0 to 1. */
  public double progress() {
    return Math.min(1, (double) seen / Math.max(1, size()));
  }

  /** The next page of matches, all from one queue or table; empty at the end. */
  public List<RouteDeadLetter> next() {
    for (; current < boxes.size(); current++) {
      Box box = boxes.get(current);
      for (List<DeadLetter> page = box.letters().next();
          !page.isEmpty();
          page = box.letters().next()) {
        stopIfInterrupted();
        seen += page.size();
        List<RouteDeadLetter> matching =
            page.stream().map(dead -> letter(box, dead)).filter(filter).toList();
        if (!matching.isEmpty()) {
          return matching;
        }
      }
    }
    return List.of();
  }

  private RouteDeadLetter letter(Box box, DeadLetter dead) {
    Job job = reader.read(dead.message());
    Function<String, Optional<ReportedFailures.Failure>> reported =
        id -> failures.of(box.place().side(), id);
    return new RouteDeadLetter(
        box.place(),
        box.edition(),
        dead,
        job,
        () ->
            Optional.ofNullable(job.id())
                .flatMap(reported)
                .or(
                    () ->
                        Optional.of(dead.id())
                            .filter(id -> box.letters().keepsIds())
                            .flatMap(reported)));
  }

  /** Makes the pass fail at the next point where no message is half replayed. Thread-safe. */
  public void interrupt() {
    interrupted = true;
  }

  /** Makes the pass fail likewise once it has been open for this long. */
  public void endWithin(Duration limit) {
    timeLimit = limit;
  }

  void stopIfInterrupted() {
    if (timeLimit != null && age.isOver(timeLimit)) {
      throw new BrokerException(
          "Reading them was stopped after " + ReportText.duration(timeLimit) + ".");
    }
    if (interrupted) {
      throw new BrokerException("Interrupted.");
    }
    turns.values().forEach(LetterboxTurn::require);
  }

  /** The remaining matches, read lazily. */
  public Stream<RouteDeadLetter> stream() {
    return Stream.generate(this::next).takeWhile(page -> !page.isEmpty()).flatMap(List::stream);
  }

  /** Removes dead letters, which must come from the last call of {@link #next}. */
  void remove(List<RouteDeadLetter> letters) {
    if (!letters.isEmpty()) {
      Box box = boxes.get(current);
      LetterboxTurn turn = requireNonNull(turns.get(box.place()), "The pass was opened to look.");
      box.letters().remove(letters.stream().map(RouteDeadLetter::dead).toList());
      turn.countRemoved(letters.size());
    }
  }

  @Override
  public void close() {
    try {
      boxes.forEach(box -> box.letters().close());
    } finally {
      turns.values().forEach(LetterboxTurn::close);
    }
  }
}
