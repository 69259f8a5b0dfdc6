package dev.turnout.rollout.deadletters;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.JobReader;
import dev.turnout.messages.Side;
import dev.turnout.rollout.RouteAccess;
import dev.turnout.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** One pass through the dead letters and parked messages that some sides had when it was opened. */
public final class DeadLetterScan implements AutoCloseable {
  private record Box(Side side, boolean parked, DeadLetterReader letters) {}

  private final List<Box> boxes = new ArrayList<>();
  private final JobReader reader;
  private final DeadLetterFilter filter;
  private int current;
  private long seen;
  private volatile boolean interrupted;

  private DeadLetterScan(RouteConfig route, DeadLetterFilter filter) {
    reader = new JobReader(route.layout());
    this.filter = filter;
  }

  /** Reads no message yet. This and the other calls fail if the broker or the store does. */
  public static DeadLetterScan open(
      RouteConfig route,
      RouteAccess access,
      Store store,
      Set<Side> sides,
      DeadLetterFilter filter) {
    DeadLetterScan letters = new DeadLetterScan(route, filter);
    try {
      for (Side side : new TreeSet<>(sides)) {
        if (access.deadLetterSides().contains(side)) {
          DeadLetterReader box = access.letterbox(side);
          letters.boxes.add(
              new Box(
                  side,
                  false,
                  box.removes()
                      ? box
                      : new ReplayTrackingReader(box, store.replayed(), route.name(), side)));
        }
        letters.boxes.add(
            new Box(
                side, true, new ParkedMessageReader(store, access.broker(), route.name(), side)));
      }
      return letters;
    } catch (RuntimeException e) {
      letters.close();
      throw e;
    }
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

  /** How much of the pass is done, from 0 to 1. */
  public double progress() {
    long size = boxes.stream().mapToLong(box -> box.letters().size()).sum();
    return Math.min(1, (double) seen / Math.max(1, size));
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
            page.stream()
                .map(
                    dead ->
                        new RouteDeadLetter(
                            box.side(), box.parked(), dead, reader.read(dead.message())))
                .filter(filter::matches)
                .toList();
        if (!matching.isEmpty()) {
          return matching;
        }
      }
    }
    return List.of();
  }

  /** Makes the pass fail at the next point where no message is half replayed. Thread-safe. */
  public void interrupt() {
    interrupted = true;
  }

  void stopIfInterrupted() {
    if (interrupted) {
      throw new BrokerException("Interrupted.");
    }
  }

  /** The remaining matches, read lazily. */
  public Stream<RouteDeadLetter> stream() {
    return Stream.generate(this::next).takeWhile(page -> !page.isEmpty()).flatMap(List::stream);
  }

  /** Removes dead letters, which must come from the last call of {@link #next}. */
  void remove(List<RouteDeadLetter> letters) {
    if (!letters.isEmpty()) {
      boxes.get(current).letters().remove(letters.stream().map(RouteDeadLetter::dead).toList());
    }
  }

  @Override
  public void close() {
    boxes.forEach(box -> box.letters().close());
  }
}
