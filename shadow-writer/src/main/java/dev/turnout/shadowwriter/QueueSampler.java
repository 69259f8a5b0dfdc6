package dev.turnout.shadowwriter;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.SideConfig;
import dev.turnout.messages.Job;
import dev.turnout.messages.Message;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockWriter;
import dev.turnout.store.tables.CursorTable;
import dev.turnout.store.tables.SideReading;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** Reads one route's queues and dead letters into the store. A failed reading is stored too. */
public final class QueueSampler {
  private static final Duration UNCHANGED = Duration.ofSeconds(10);

  private final Map<String, SideReading> stored = new HashMap<>();
  private final Store store;
  private final RouteConfig route;
  private final Broker broker;
  private final Map<Side, DeadLetterCounter> deadLetters;
  private final Function<Message, Job> jobs;

  /** {@code jobs} reads a dead letter's job type and id. */
  public QueueSampler(
      Store store,
      RouteConfig route,
      Broker broker,
      Map<Side, DeadLetterCounter> deadLetters,
      Function<Message, Job> jobs) {
    this.store = store;
    this.route = route;
    this.broker = broker;
    this.deadLetters = deadLetters;
    this.jobs = jobs;
  }

  /** Stores one round of readings. Blocks, and throws only {@link StoreException}. One thread. */
  public void sample() {
    // The first reading must not be dated before the store has set its clock.
    Instant unused = store.now();
    deadLetters.forEach(this::countDeadLetters);
    List<SideReading> readings = new ArrayList<>();
    for (Side side : Side.values()) {
      QueueRef queue = route.topology().queue(side);
      if (queue != null) {
        readings.add(probe(side, queue));
      }
    }
    add(readings);
  }

  private void add(List<SideReading> readings) {
    List<SideReading> toStore = readings.stream().filter(this::needsStoring).toList();
    if (!toStore.isEmpty()) {
      store.readings().add(route.name(), toStore);
      toStore.forEach(this::remember);
    }
  }

  /** An unchanged reading is stored only now and then, to show that sampling still runs. */
  private boolean needsStoring(SideReading reading) {
    SideReading last = stored.get(reading.side() + " " + reading.subject());
    return last == null
        || !Objects.equals(last.count(), reading.count())
        || !Objects.equals(last.age(), reading.age())
        || !Objects.equals(last.doubt(), reading.doubt())
        || last.attended() != reading.attended()
        || last.at().isAfter(reading.at())
        || last.at().plus(UNCHANGED).isBefore(reading.at());
  }

  private void remember(SideReading reading) {
    stored.put(reading.side() + " " + reading.subject(), reading);
  }

  /** Records that a reading was tried and did not finish. */
  public void giveUp(String why) {
    Instant now = store.now();
    List<SideReading> readings = new ArrayList<>();
    for (Side side : route.sides().keySet()) {
      readings.add(SideReading.failed(side, SideReading.Subject.QUEUE, now, why));
      readings.add(SideReading.failed(side, SideReading.Subject.DLQ, now, why));
    }
    store.readings().add(route.name(), readings);
  }

  private SideReading probe(Side side, QueueRef queue) {
    try {
      QueueState state = broker.probe(queue);
      boolean attended =
          state.consumers() != null
              ? state.consumers() > 0
              : Objects.requireNonNullElse(state.inFlight(), 0L) > 0;
      return new SideReading(
          side,
          SideReading.Subject.QUEUE,
          store.clock().instant(),
          state.ready(),
          state.age(),
          null,
          null,
          attended);
    } catch (BrokerException e) {
      return failed(side, SideReading.Subject.QUEUE, e);
    }
  }

  /** The stored cursor is the time of the last good reading, a space, and the broker's cursor. */
  private void countDeadLetters(Side side, DeadLetterCounter source) {
    String name = cursorName(side);
    String cursor = store.cursors().get(route.name(), name).orElse(null);
    String[] parts = cursor == null ? null : cursor.split(" ", 2);
    DeadLetterCounter.Arrivals arrivals;
    try {
      arrivals = source.since(parts == null ? null : parts[1]);
    } catch (BrokerException e) {
      add(List.of(failed(side, SideReading.Subject.DLQ, e)));
      return;
    }
    Instant now = store.clock().instant();
    BlockWriter seen = new BlockWriter();
    for (Message message : arrivals.messages()) {
      RoutedMessage dead = new RoutedMessage(jobs.apply(message), side, Reason.BUCKET, null, null);
      seen.message(BlockEntry.Kind.DEAD, now.toEpochMilli(), route.stored(dead));
    }
    Instant since = parts == null ? null : Instant.parse(parts[0]);
    SideReading reading =
        new SideReading(
            side, SideReading.Subject.DLQ, now, arrivals.count(), null, since, arrivals.doubt());
    if (parts == null
        || arrivals.count() > 0
        || !parts[1].equals(arrivals.cursor())
        || needsStoring(reading)) {
      CursorTable.Move move = new CursorTable.Move(name, cursor, now + " " + arrivals.cursor());
      store.readings().add(route.name(), reading, seen.drain(), move);
      // The first reading only sets the cursor. It is not remembered, so the next is stored.
      if (parts != null) {
        remember(reading);
      }
    }
  }

  /** The name includes the dead-letter queue or table, since a cursor is valid only for that. */
  private String cursorName(Side side) {
    SideConfig config = route.sides().get(side);
    SideConfig.FailureTable table = config == null ? null : config.failureTable();
    QueueRef queue = route.topology().dlqs().get(side);
    String place =
        table != null
            ? table.database() + " " + table.table()
            : route.url().scheme() + " " + (queue == null ? "" : queue.name());
    return "dlq " + side.label() + " " + place;
  }

  private SideReading failed(Side side, SideReading.Subject subject, BrokerException e) {
    return SideReading.failed(
        side, subject, store.clock().instant(), String.valueOf(e.getMessage()));
  }
}
