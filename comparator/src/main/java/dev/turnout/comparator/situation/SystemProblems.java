package dev.turnout.comparator.situation;

import static dev.turnout.comparator.situation.Situation.Severity.CRITICAL;
import static dev.turnout.comparator.situation.Situation.Severity.WARNING;

import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.situation.RouteFacts.Backlog;
import dev.turnout.comparator.situation.RouteFacts.Live;
import dev.turnout.comparator.situation.RouteFacts.QueueTrouble;
import dev.turnout.comparator.situation.RouteFacts.Routers;
import dev.turnout.messages.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds what is wrong with the store, the routers and the queues. Causes come before effects. */
record SystemProblems(RouteFacts facts, Live live) {
  List<Problem> find() {
    List<Problem> found = new ArrayList<>();
    if (live.storeProblem() != null) {
      found.add(store(live.storeProblem()));
    }
    routers().forEach(found::add);
    live.queues().stream()
        .filter(queue -> !isRetired(queue))
        .forEach(queue -> found.add(queue.isDown() ? down(queue) : behind(queue)));
    unfinished().ifPresent(found::add);
    if (live.sourceBacklog() != null) {
      found.add(source(live.sourceBacklog()));
    }
    if (live.parked() > 0) {
      found.add(
          new Problem(
              WARNING,
              "Messages are parked",
              "Turnout could not route " + ReportText.count(live.parked(), "message") + ".",
              "See why with " + facts.command("dlq list") + ", then replay them."));
    }
    if (live.reclaim() != null && live.reclaim().stuck()) {
      found.add(
          new Problem(
              WARNING,
              (facts.rollback() == null ? "The" : "Rolled back, but the")
                  + " candidate still has a backlog",
              "The candidate's backlog: " + Sentences.of(live.reclaim().progress()),
              "Stop the candidate's workers, so that its backlog can move to legacy. If it stays, run `turnout check`."));
    }
    if (live.leftover() != null) {
      found.add(
          new Problem(
              WARNING,
              "A former candidate still holds messages",
              Sentences.of(live.leftover()),
              "Empty that queue, because " + facts.command("finish") + " refuses until then."));
    }
    return found;
  }

  /** A migration may end with legacy's workers stopped and the router running. */
  private boolean isRetired(QueueTrouble queue) {
    return queue.side() == Side.LEGACY
        && queue.kind() == QueueTrouble.Kind.UNATTENDED
        && facts.isAllOnCandidate();
  }

  private Problem store(String why) {
    // A command may lack a key or a way to the store that the routers have.
    String when =
        live.routers() == Routers.UNKNOWN
            ? "If the routers cannot use it either"
            : "Until it is back";
    return new Problem(
        CRITICAL,
        "The store is unavailable",
        "%s %s, nothing is judged and the guard cannot roll back."
            .formatted(Sentences.of(why), when),
        "Restore access to the store."
            + (facts.rollback() != null
                ? ""
                : " If you doubt the candidate meanwhile, %s works without it."
                    .formatted(facts.command("rollback"))));
  }

  /** The guard waits a while before it aborts for this, and the messages wait with it. */
  private Optional<Problem> unfinished() {
    Side side = facts.isSplit() ? Side.CANDIDATE : Side.SHADOW;
    return facts.evidence().checks().stream()
        .filter(check -> check.name().equals("unfinished") && check.side() == side)
        .filter(check -> check.status() == Verdict.INCONCLUSIVE)
        .filter(check -> facts.rollback() == null && live.trouble(side).isEmpty())
        .findFirst()
        .map(
            check ->
                new Problem(
                    WARNING,
                    "The " + side.label() + " is not finishing its messages",
                    check.detail() + onlyCopies(side),
                    "Check that %s workers run and report outcomes%s"
                        .formatted(owner(side), orRollBack(side))));
  }

  private Stream<Problem> routers() {
    String said =
        live.routerProblems().stream().map(Sentences::of).collect(Collectors.joining(" "));
    if (live.routers() == Routers.STUCK) {
      String detail = "No router takes messages from the source. " + said;
      return Stream.of(new Problem(CRITICAL, "Nothing is being routed", detail.strip(), check()));
    }
    if (live.routers() == Routers.SILENT && live.storeProblem() == null) {
      return Stream.of(
          new Problem(
              CRITICAL,
              "The routers have fallen silent",
              "They stopped reporting without shutting down: they have died, hang, or cannot write to the store.",
              "Check that `turnout run` is running, and that nothing locks the store."));
    }
    if (live.routers() == Routers.NONE) {
      return Stream.of(
          new Problem(
              live.hasRouted() ? CRITICAL : WARNING,
              "No router is running",
              "No router is running on this store, so Turnout takes nothing from the source.",
              "Start one with `turnout run`." + unlessFinished()));
    }
    return said.isEmpty()
        ? Stream.empty()
        : Stream.of(new Problem(WARNING, "A router has a problem", said, check()));
  }

  /** The store does not know of the ending, and a router would take the consumer's messages. */
  private String unlessFinished() {
    return live.hasRouted() && (facts.isAllOnCandidate() || !facts.isSplit())
        ? " But if the migration has ended and a consumer now reads the source, take the route out of the file instead."
        : "";
  }

  private Problem down(QueueTrouble queue) {
    boolean stalled = queue.kind() == QueueTrouble.Kind.STALLED;
    String detail =
        stalled
            ? "Messages wait in %s with no sign of a consumer: %s."
                .formatted(queue.backlog().queue(), queue.backlog().waiting())
            : "Nothing consumes " + queue.backlog().queue() + ".";
    String consequence =
        queue.side() == Side.LEGACY && facts.isSplit() && live.hasNoWayBack()
            ? " Until that changes, an abort would alert but not roll back."
            : onlyCopies(queue.side());
    return new Problem(
        stalled && queue.side() != Side.SHADOW ? CRITICAL : WARNING,
        Sentences.capital(owner(queue.side())) + " consumer is down",
        detail + consequence,
        "Start " + owner(queue.side()) + " workers" + orRollBack(queue.side()));
  }

  private Problem behind(QueueTrouble queue) {
    return new Problem(
        WARNING,
        Sentences.capital(owner(queue.side())) + " consumer is falling behind",
        "Messages wait long in %s: %s.%s"
            .formatted(
                queue.backlog().queue(), queue.backlog().waiting(), onlyCopies(queue.side())),
        "Restart %s workers if they hang, or add some%s"
            .formatted(owner(queue.side()), orRollBack(queue.side())));
  }

  private static String owner(Side side) {
    return side == Side.LEGACY ? "legacy's" : "the " + side.label() + "'s";
  }

  private static String onlyCopies(Side side) {
    return side == Side.SHADOW ? " It gets only copies, so live traffic is not affected." : "";
  }

  private String orRollBack(Side side) {
    return side == Side.CANDIDATE && live.trouble(Side.LEGACY).isEmpty()
        ? ", or " + facts.rollBack() + "."
        : ".";
  }

  private Problem source(Backlog backlog) {
    return new Problem(
        CRITICAL,
        "Work waits in the source",
        "Work waits in the source %s: %s.".formatted(backlog.queue(), backlog.waiting()),
        relief());
  }

  private String relief() {
    if (live.routers() != Routers.ROUTING || !live.routerProblems().isEmpty()) {
      return check();
    }
    return live.steering().isPaused()
        ? "Wait for the handover to end."
        : "The routers are slower than the producers: give them more CPU, or add a replica.";
  }

  private static String check() {
    return "Run `turnout check`, which tests the broker and each queue and says what to fix.";
  }
}
