package dev.turnout.faults;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.TestMessage;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One entry of a route's history. A position is the number of entries at some moment. */
sealed interface HistoryEvent {
  /** Where a message was put. */
  enum Origin {
    SOURCE,
    /** The candidate's dead letters, to be replayed. */
    DEAD_LETTERS,
    /** The shadow's queue or dead letters. It stands for a copy, and has no original. */
    SHADOW
  }

  /** Where a message came out. */
  enum Side {
    LEGACY,
    CANDIDATE,
    SHADOW;

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** What the harness knows for certain. */
  enum Fact {
    STORE_UNREACHABLE,
    SHADOW_HOLDS_MESSAGES,
    /** From the command's success, or from when every router has shown it, until the resume. */
    ROLLED_BACK
  }

  /** What the waits of {@link RequiredWaits} had to go on. */
  enum Tally {
    STORE_PROBES,
    SHADOW_PROBES,
    CLOCK_PROBES,
    NODE_PROBES,
    ROLLBACK_PROBES,
    ROLLBACKS_IN_DOUBT,
    OUTAGES_WITHOUT_PROBES,
    RECLAIMED,
    DROPS_WITHOUT_BACKLOG;

    String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  /** Recorded once the wait has ended well. */
  record Counted(Tally tally, long count) implements HistoryEvent {}

  /** Recorded before the broker is asked. */
  record Published(TestMessage sample, Origin origin, String envelope) implements HistoryEvent {}

  /** The broker did not confirm it, so it may never come out. */
  record Unconfirmed(TestMessage sample) implements HistoryEvent {}

  record Received(Side side, String body, String envelope) implements HistoryEvent {}

  /** Recorded before a raise is written, and after every router has shown a lowering. */
  record Ceiling(int share) implements HistoryEvent {}

  /** Recorded before a lowering is written, and after every router has shown a raise. */
  record Floor(int share) implements HistoryEvent {}

  /** Since that position, a router may have fallen back after a failed send to the candidate. */
  record Refused(int since) implements HistoryEvent {}

  /** Since that position, a router has been cut off from the store that the others share. */
  record Isolated(int since) implements HistoryEvent {}

  /** From the loss of a node until new messages had arrived. */
  record Rerouted(Duration took) implements HistoryEvent {}

  /** Outcomes, recorded before they are sent. */
  record Reported(Side side, int count) implements HistoryEvent {}

  /** The outcomes so far are all of this step's messages, and are no evidence about another. */
  record Spent(String step) implements HistoryEvent {}

  /** Recorded once it is so, and again before it ends. */
  record Known(Fact fact, boolean holds) implements HistoryEvent {}

  /**
   * What a user was told.
   *
   * @param asked the position at the request
   * @param step when the step began, which serves as its name
   */
  record Shown(int asked, boolean pass, @Nullable String step, @Nullable Long shadowDepth)
      implements HistoryEvent {
    /** From what the API and {@code status --json} say of one route. */
    static Shown of(int asked, JsonNode route) {
      JsonNode depth = route.at("/queues/shadow/ready");
      return new Shown(
          asked,
          route.required("verdict").asText().equals("pass"),
          route.path("step_since").textValue(),
          depth.isNumber() ? Long.valueOf(depth.asLong()) : null);
    }
  }

  /** Something that had to happen did not. */
  record Stalled(String what) implements HistoryEvent {}
}
