package dev.turnout.comparator.situation;

import static dev.turnout.comparator.situation.Situation.Severity.CRITICAL;
import static dev.turnout.comparator.situation.Situation.Severity.WARNING;

import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.situation.RouteFacts.Backlog;
import dev.turnout.comparator.situation.RouteFacts.Live;
import dev.turnout.comparator.situation.RouteFacts.Routers;
import dev.turnout.comparator.situation.RouteFacts.Unconsumed;
import java.util.ArrayList;
import java.util.List;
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
    live.unconsumed().forEach(queue -> found.add(unconsumed(queue)));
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
    for (String warning : live.warnings()) {
      found.add(new Problem(WARNING, "Something needs a look", Sentences.of(warning), check()));
    }
    return found;
  }

  private Problem store(String why) {
    return new Problem(
        CRITICAL,
        "The store is unavailable",
        Sentences.of(why) + " Until it is back, nothing is judged and the guard cannot roll back.",
        "Bring the store back, or end whatever locks it. If you doubt the candidate meanwhile, %s works without it."
            .formatted(facts.command("rollback")));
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
              "They stopped reporting without shutting down: they have died, or cannot write to the store.",
              "Check that `turnout run` is running, and that nothing locks the store."));
    }
    if (live.routers() == Routers.NONE) {
      return Stream.of(
          new Problem(
              live.hasRouted() ? CRITICAL : WARNING,
              "No router is running",
              "No router is running on this store, so new messages wait in the source.",
              "Start one with `turnout run`."));
    }
    return said.isEmpty()
        ? Stream.empty()
        : Stream.of(new Problem(WARNING, "A router has a problem", said, check()));
  }

  private Problem unconsumed(Unconsumed queue) {
    String detail =
        "Nothing takes messages from %s: %s."
            .formatted(queue.backlog().queue(), queue.backlog().waiting());
    return switch (queue.side()) {
      case LEGACY ->
          new Problem(
              queue.stalled() ? CRITICAL : WARNING,
              "Legacy's consumer is down",
              detail + (facts.isSplit() ? " The guard will not roll back to it." : ""),
              "Start legacy's workers.");
      case CANDIDATE ->
          new Problem(
              queue.stalled() ? CRITICAL : WARNING,
              "The candidate's consumer is down",
              detail,
              "Start the candidate's workers, or give its messages to legacy with %s."
                  .formatted(facts.command("rollback")));
      case SHADOW ->
          new Problem(
              WARNING,
              "The shadow's consumer is down",
              detail + " They are only copies, so live traffic is not affected.",
              "Start the shadow's workers.");
    };
  }

  private Problem source(Backlog backlog) {
    return new Problem(
        CRITICAL,
        "Work waits in the source",
        "Work waits in the source %s: %s.".formatted(backlog.queue(), backlog.waiting()),
        check());
  }

  private String check() {
    return "Run `turnout check`, which tests the broker and each queue and says what to fix.";
  }
}
