package dev.turnout.comparator.judge.queues;

import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.SideActivity;
import dev.turnout.config.SideConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.tables.SideReading;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One side's readings over a period. Each kind is read from the store when first asked for. */
public final class SideReadings {
  /** A starting router may send its first messages just before it first counts dead letters. */
  private static final long FIRST_READING_MILLIS = 10_000;

  private final RouteEvidence evidence;
  private final Side side;
  private final SideActivity activity;
  private final EvidenceSpan span;
  private final long activeFrom;
  private @Nullable DeadLetterCount deadLetters;
  private @Nullable QueueAge queueAge;

  public SideReadings(RouteEvidence evidence, Side side, long from) {
    this.evidence = evidence;
    this.side = side;
    activity = evidence.activity(side);
    EvidenceSpan period = evidence.span();
    span = new EvidenceSpan(from, period.to(), period.now(), period.open());
    long first =
        activity.firstRouted() != Long.MAX_VALUE
            ? activity.firstRouted()
            : activity.reports.nextFrom(from).orElse(Long.MAX_VALUE);
    activeFrom = Math.min(span.to(), Math.max(from, first));
  }

  private Iterable<SideReading> read(SideReading.Subject subject) {
    return evidence.readings().since(side, subject, Instant.ofEpochMilli(span.from()));
  }

  public DeadLetterCount deadLetters() {
    if (deadLetters == null) {
      long grace = evidence.activity().hasLedger() ? FIRST_READING_MILLIS : 0;
      deadLetters = new DeadLetterCount(read(SideReading.Subject.DLQ), span, activeFrom + grace);
    }
    return deadLetters;
  }

  public QueueAge queueAge() {
    if (queueAge == null) {
      queueAge = new QueueAge(read(SideReading.Subject.QUEUE), activity.sends, span, activeFrom);
    }
    return queueAge;
  }

  ConsumerPresence consumerPresence() {
    return new ConsumerPresence(read(SideReading.Subject.QUEUE), activity.reports, span);
  }

  /** The latest reading of the side's outcome files, if it has any. */
  public Optional<SideReading> files() {
    SideConfig config = evidence.route().sides().get(side);
    return config == null || config.outcomes().isEmpty()
        ? Optional.empty()
        : evidence.readings().latest(side, SideReading.Subject.FILES);
  }
}
