package dev.turnout.rollout.deadletters;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.deadletters.DeadLetterCounter.OwnWork;
import dev.turnout.common.Await;
import dev.turnout.common.Json;
import dev.turnout.common.Scheduler;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import dev.turnout.store.tables.NoteTable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sole right to remove or hold one letterbox's letters, as a lease in the store. Without it two
 * replays could both send a letter, and a deletion could take the twin of one that has just gone.
 * The lease also tells the arrival counter when and how far Turnout itself has lowered the depth.
 */
public final class LetterboxTurn implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LetterboxTurn.class);
  private static final Duration LEASE = Duration.ofSeconds(15);
  private static final Duration RENEW_EVERY = Duration.ofSeconds(1);
  private static final Duration WAIT = Duration.ofSeconds(30);

  /**
   * Times are epoch milliseconds.
   *
   * @param turn the number of the latest turn
   * @param until when that lapses, or ended
   * @param removed by all turns so far
   */
  record Lease(long turn, boolean held, long until, long removed, long removedAt) {
    boolean isOpen(long now) {
      return held && until > now;
    }
  }

  private final Store store;
  private final String route;
  private final Letterbox box;
  private final Scheduler renewals = new Scheduler();
  private long turn;
  private long until;
  private long removedBefore;
  private long removed;
  private long removedAt;

  private LetterboxTurn(Store store, String route, Letterbox box) {
    this.store = store;
    this.route = route;
    this.box = box;
  }

  /** Waits for another turn to end, and throws {@link BrokerException} if it does not. */
  static LetterboxTurn take(Store store, String route, Letterbox box) {
    LetterboxTurn turn = new LetterboxTurn(store, route, box);
    if (!Await.byPolling(WAIT, pause -> 100, turn::begin)) {
      throw new BrokerException(
          "Another command or page is at work on the %s side's dead letters; try again when it has ended."
              .formatted(box.side().label()));
    }
    turn.renewals.every(RENEW_EVERY, "lease on dead letters", () -> turn.renew(true));
    return turn;
  }

  /** What turns have done to a letterbox so far. */
  public static OwnWork workOn(Store store, String route, Letterbox box) {
    Lease lease = lease(store, route, box);
    long now = store.clock().millis();
    return new OwnWork(
        lease.turn(),
        lease.isOpen(now),
        Duration.ofMillis(now - lease.until()),
        lease.removed(),
        Duration.ofMillis(now - lease.removedAt()));
  }

  /** Changes whenever a turn removes a letter. */
  static long edition(Store store, String route, Letterbox box) {
    return lease(store, route, box).removedAt();
  }

  private synchronized boolean begin() {
    if (workOn(store, route, box).open()) {
      return false;
    }
    edit(
        lease -> {
          long now = store.clock().millis();
          turn = lease.isOpen(now) ? 0 : lease.turn() + 1;
          removedBefore = lease.removed();
          removedAt = lease.removedAt();
          return turn == 0 ? lease : ours(true, now);
        });
    return turn != 0;
  }

  synchronized void countRemoved(int letters) {
    removed += letters;
    removedAt = Math.max(removedAt + 1, store.clock().millis());
  }

  /** Throws if the process has stalled for so long that another has taken its turn. */
  synchronized void require() {
    if (until - store.clock().millis() < LEASE.toMillis() / 2 && !renew(true)) {
      throw new BrokerException("Another command or page has taken over these dead letters.");
    }
  }

  /** False if the turn is another's or has ended. */
  private synchronized boolean renew(boolean held) {
    Lease stored =
        edit(
            lease -> {
              long now = store.clock().millis();
              if (lease.turn() != turn || !lease.held()) {
                return lease;
              }
              if (!lease.isOpen(now)) {
                // The counter may have accepted the lower depth, and would take these for arrivals.
                removed = lease.removed() - removedBefore;
              }
              return ours(held, now);
            });
    return stored.turn() == turn && stored.held();
  }

  private Lease ours(boolean held, long now) {
    return new Lease(
        turn, held, held ? now + LEASE.toMillis() : now, removedBefore + removed, removedAt);
  }

  private Lease edit(UnaryOperator<Lease> change) {
    String text =
        store
            .notes()
            .edit(
                route,
                name(box),
                note -> new NoteTable.Edit(Json.write(change.apply(parse(note))), List.of()));
    Lease stored = parse(Optional.of(text));
    until = stored.turn() == turn ? stored.until() : 0;
    return stored;
  }

  private static Lease lease(Store store, String route, Letterbox box) {
    return parse(store.notes().get(route, name(box)));
  }

  private static Lease parse(Optional<String> note) {
    return note.flatMap(text -> Json.read(text, Lease.class)).orElse(new Lease(0, false, 0, 0, 0));
  }

  private static String name(Letterbox box) {
    return (box.parked() ? "turn on parked " : "turn on dlq ") + box.side().label();
  }

  @Override
  public void close() {
    renewals.close();
    try {
      renew(false);
    } catch (StoreException e) {
      LOG.warn("The lease on the dead letters is left to lapse: {}", e.getMessage());
    }
  }
}
