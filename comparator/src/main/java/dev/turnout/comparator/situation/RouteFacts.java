package dev.turnout.comparator.situation;

import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Side;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Situation} is made from.
 *
 * @param traffic null when unknown
 * @param rollback the one in force, however long ago it was made
 * @param freeze an abort that stopped the plan and left traffic alone
 * @param plan null without a plan, or when its progress is unknown
 * @param live null for a report, which does not look at the running system
 * @param times formats the times in sentences
 */
public record RouteFacts(
    String route,
    @Nullable Traffic traffic,
    @Nullable Stop rollback,
    @Nullable Stop freeze,
    Evidence evidence,
    @Nullable Plan plan,
    @Nullable Live live,
    DateTimeFormatter times) {

  /**
   * In percent. {@code share} and {@code mirror} are those in effect.
   *
   * @param reason why the share differs from the file's, such as "the plan is at step 10"
   */
  public record Traffic(
      BigDecimal share, BigDecimal mirror, BigDecimal shareInFile, @Nullable String reason) {
    /** The percentage of the keys that a side gets, or gets copies of. */
    public BigDecimal of(Side side) {
      BigDecimal rest = BigDecimal.valueOf(100).subtract(share);
      return switch (side) {
        case LEGACY -> rest;
        case CANDIDATE -> share;
        // Only legacy's keys are copied, except at share 100, where the candidate's are.
        case SHADOW -> rest.signum() == 0 ? mirror : mirror.min(rest);
      };
    }

    /** The same in words, such as "12.5%". */
    public String percent(Side side) {
      return Sentences.percent(of(side));
    }
  }

  /**
   * @param text as in the history, such as "rolled back by command: totals are off"
   */
  public record Stop(Instant at, boolean byGuard, String text) {}

  /**
   * @param checks the worst first; empty when nothing has been judged
   * @param findings the differences in sentences; null when no comparison is at hand
   */
  public record Evidence(Verdict verdict, List<Check> checks, @Nullable List<String> findings) {}

  /**
   * @param next the name of the next step; null at the last
   * @param waitsFor all that holds the next step back, such as "a pass"
   * @param expectedAt null when waiting alone will not make the step due
   */
  public record Plan(@Nullable String next, List<String> waitsFor, @Nullable Instant expectedAt) {}

  /**
   * The running system.
   *
   * @param storeProblem why the store cannot be read or written
   * @param routerProblems what the routers say is wrong
   * @param sourceBacklog the source's queue, when work has waited there too long
   * @param legacyQuiet whether the guard last saw no sign of life from legacy
   * @param parked messages that Turnout could not route, and has set aside
   * @param reclaim how the candidate's backlog is moving to legacy, if it is
   * @param leftover what a queue that used to be the candidate still holds
   */
  public record Live(
      @Nullable String storeProblem,
      Routers routers,
      List<String> routerProblems,
      List<QueueTrouble> queues,
      @Nullable Backlog sourceBacklog,
      boolean legacyQuiet,
      boolean hasRouted,
      long parked,
      @Nullable Reclaim reclaim,
      @Nullable String leftover,
      Steering steering) {
    /** For a report, which does not know how the share is being steered. */
    public Live(
        @Nullable String storeProblem,
        Routers routers,
        List<String> routerProblems,
        List<QueueTrouble> queues,
        @Nullable Backlog sourceBacklog,
        boolean legacyQuiet,
        boolean hasRouted,
        long parked,
        @Nullable Reclaim reclaim,
        @Nullable String leftover) {
      this(
          storeProblem,
          routers,
          routerProblems,
          queues,
          sourceBacklog,
          legacyQuiet,
          hasRouted,
          parked,
          reclaim,
          leftover,
          Steering.STEADY);
    }

    public Optional<QueueTrouble> trouble(Side side) {
      return queues.stream().filter(queue -> queue.side() == side).findFirst();
    }

    /** Whether legacy is known to have no consumer, so that the guard will not roll back. */
    public boolean hasNoWayBack() {
      return legacyQuiet && trouble(Side.LEGACY).filter(QueueTrouble::isDown).isPresent();
    }
  }

  /**
   * What bears on the share, beside the evidence.
   *
   * @param otherShares by router, the share in its file where that is not the asker's
   * @param unjudged why the guard does not judge a step that it should
   * @param idleFor how long no message has come, if that is long and a pass rests on older ones
   */
  public record Steering(
      boolean hasCandidate,
      Map<String, BigDecimal> otherShares,
      @Nullable Handover handover,
      @Nullable String unjudged,
      @Nullable Duration idleFor) {
    public static final Steering STEADY = new Steering(true, Map.of(), null, null, null);

    boolean isPaused() {
      return handover != null && handover.retryAt() == null;
    }
  }

  /**
   * An ordered route's change of share.
   *
   * @param losing the side that must finish its queue first
   * @param retryAt when a raise that has timed out is tried again; null while routers pause for it
   */
  public record Handover(BigDecimal share, Side losing, @Nullable Instant retryAt) {}

  /**
   * @param progress in words, such as "12 moved to legacy, 3 waiting"
   * @param stuck whether messages are left that cannot be moved for now
   */
  public record Reclaim(String progress, boolean stuck) {}

  /** What is known of a route's routers, taken together. */
  public enum Routers {
    ROUTING,
    /** They run, and none of them takes messages. */
    STUCK,
    /** They have stopped reporting without shutting down, so they may or may not run. */
    SILENT,
    NONE,
    UNKNOWN
  }

  /**
   * @param waiting in words, such as "1,274 waiting, the oldest for 5 min"
   */
  public record Backlog(String queue, String waiting) {}

  /** A side's queue that is not being worked off. */
  public record QueueTrouble(Side side, Kind kind, Backlog backlog) {
    /** What shows it. */
    public enum Kind {
      /** Messages wait, and nothing takes any. */
      STALLED,
      /** A broker that counts every consumer counts none. */
      UNATTENDED,
      /** Messages wait too long, although there is a consumer. */
      BEHIND
    }

    public boolean isDown() {
      return kind != Kind.BEHIND;
    }
  }

  /** Whether the candidate is known to get live messages. */
  boolean isSplit() {
    return traffic != null && traffic.share().signum() > 0;
  }

  boolean isAllOnCandidate() {
    return traffic != null && traffic.of(Side.LEGACY).signum() == 0;
  }

  /** Whether the new consumer is known to get neither messages nor copies. */
  boolean isUntried() {
    return traffic != null && traffic.share().signum() == 0 && traffic.mirror().signum() == 0;
  }

  Steering steering() {
    return live == null ? Steering.STEADY : live.steering();
  }

  /** The advice to roll back, which is no help while legacy's workers are stopped. */
  String rollBack() {
    return (live != null && live.legacyQuiet() ? "check that legacy's workers run, and " : "")
        + "roll back with "
        + command("rollback");
  }

  /** The command line for this route, in backticks. */
  String command(String name) {
    return "`turnout " + name + " " + route + "`";
  }
}
