package dev.turnout.app.capture;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.capture.journal.Journal;
import dev.turnout.common.Stopwatch;
import dev.turnout.config.Split;
import dev.turnout.messages.Job;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.router.SideChoice;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Lists routed messages in the user's database, off the live path, and keeps marking switched on.
 */
final class MessageListing {
  /** Past this many, messages stay unlisted, and so are not comparable. */
  private static final int MOST_WAITING = 200_000;

  private static final Duration RENEW_EVERY = Duration.ofSeconds(5);

  /** Longer than a router takes to list what it has sent. */
  private static final Duration LISTED_WITHIN = Duration.ofMillis(250);

  /** The same for certain, since a message that stays unlisted loses its recording. */
  private static final Duration SURELY_LISTED_WITHIN = Duration.ofSeconds(30);

  private record Routed(List<RoutedMessage> messages, Split split) {}

  private record Position(long entry, Stopwatch age) {}

  private final Journal journal;
  private final Queue<Routed> routed = new ConcurrentLinkedQueue<>();
  private final AtomicInteger waiting = new AtomicInteger();
  private final SplitSampler sampler = new SplitSampler();
  private final List<Journal.Listed> unsent = new ArrayList<>();
  private final Deque<Position> positions = new ArrayDeque<>();
  private final Stopwatch sinceRenewed = new Stopwatch();
  private volatile boolean marking;
  private volatile boolean settled;
  private volatile long surelyListedUntil;

  MessageListing(Journal journal) {
    this.journal = journal;
  }

  private static boolean wantsAny(Split split) {
    return !split.mirror().isNone() || SplitSampler.isSplit(split);
  }

  /** Any thread calls it, and it never blocks. */
  void add(List<RoutedMessage> messages, Split split) {
    if (wantsAny(split) && messages.get(0).side() != Side.SHADOW && waiting.get() < MOST_WAITING) {
      waiting.addAndGet(messages.size());
      routed.add(new Routed(messages, split));
    }
  }

  boolean isDue(Split split) {
    return !routed.isEmpty()
        || !settled
        || marking != wantsAny(split)
        || !sinceRenewed.isUnder(RENEW_EVERY);
  }

  /** Every routed message with a journal entry up to this one has been listed, by any router. */
  long surelyListedUntil() {
    return surelyListedUntil;
  }

  void run(Split split, @Nullable String ignored) {
    long position = journal.position();
    Stopwatch age = Stopwatch.started();
    // Takes only what is here now, so that a long backlog cannot put off the renewal.
    for (int left = Math.min(waiting.get(), 20 * Journal.BATCH);
        left > 0 && (!routed.isEmpty() || !unsent.isEmpty()); ) {
      while (unsent.size() < Journal.BATCH && !routed.isEmpty()) {
        take(routed.remove());
      }
      List<Journal.Listed> batch = unsent.subList(0, Math.min(unsent.size(), Journal.BATCH));
      if (!batch.isEmpty()) {
        journal.list(batch);
      }
      left -= batch.size();
      waiting.addAndGet(-batch.size());
      batch.clear();
    }
    if (waiting.get() < Journal.BATCH
        && (positions.isEmpty() || positions.getLast().entry() != position)) {
      positions.add(new Position(position, age));
    }
    surelyListedUntil = positionBefore(SURELY_LISTED_WITHIN);
    positions.removeIf(old -> old.entry() < surelyListedUntil && !old.equals(positions.getLast()));
    long listedUntil = positionBefore(LISTED_WITHIN);
    journal.renew(position, listedUntil, wantsAny(split), ignored);
    marking = wantsAny(split);
    settled = listedUntil == position && unsent.isEmpty();
    sinceRenewed.start();
  }

  private long positionBefore(Duration age) {
    return positions.stream()
        .filter(position -> position.age().isOver(age))
        .reduce((first, next) -> next)
        .map(Position::entry)
        .orElse(0L);
  }

  private void take(Routed next) {
    for (RoutedMessage message : next.messages()) {
      Job job = message.job();
      if (job.id() == null) {
        waiting.decrementAndGet();
      } else {
        unsent.add(
            new Journal.Listed(
                job.id(),
                job.key(),
                requireNonNullElse(job.type(), ""),
                message.side().label(),
                SideChoice.mayMirror(job, next.split()),
                sampler.takes(message, next.split())));
      }
    }
  }
}
