package dev.turnout.comparator.situation;

import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.situation.RouteFacts.Handover;
import dev.turnout.comparator.situation.RouteFacts.Live;
import dev.turnout.comparator.situation.RouteFacts.Plan;
import dev.turnout.comparator.situation.RouteFacts.Routers;
import dev.turnout.comparator.situation.RouteFacts.Steering;
import dev.turnout.comparator.situation.RouteFacts.Traffic;
import dev.turnout.comparator.situation.Situation.Severity;
import dev.turnout.messages.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** Puts a route's facts into words. */
record Narrator(RouteFacts facts) {
  private static final int QUOTED_CHECKS = 2;

  /** How a route with no problem is doing. */
  private record Standing(Severity severity, String headline, String action) {}

  Situation situation() {
    List<Problem> problems = new ArrayList<>();
    if (facts.live() != null) {
      problems.addAll(new SystemProblems(facts, facts.live()).find());
    }
    problems.addAll(new TrialProblems(facts).find());
    problems.addAll(new SteeringProblems(facts).find());
    problems.sort(Comparator.comparing(Problem::severity).reversed());
    List<Standing> standings =
        problems.isEmpty()
            ? List.of(standing())
            : problems.stream()
                .map(one -> new Standing(one.severity(), one.headline(), one.action()))
                .toList();
    return new Situation(
        standings.get(0).severity(),
        standings.get(0).headline(),
        problems.stream().map(Problem::detail).toList(),
        traffic(),
        differences(),
        next(),
        standings.stream().map(Standing::action).distinct().toList());
  }

  private Standing standing() {
    if (facts.steering().isPaused()) {
      return new Standing(
          Severity.WAITING, "Keys are changing sides", "Nothing. The handover ends by itself.");
    }
    if (facts.live() != null && !facts.live().hasRouted()) {
      return new Standing(
          Severity.WAITING,
          "No message has arrived yet",
          "Send a message to the source. If your application already does, run `turnout check`.");
    }
    if (facts.isUntried() && facts.evidence().verdict() != Verdict.PASS) {
      return new Standing(
          Severity.WAITING,
          "Nothing is on trial",
          "To begin, give the shadow copies with `turnout mirror %s 100`."
              .formatted(facts.route()));
    }
    String subject = facts.isSplit() ? "The candidate" : "The shadow";
    boolean passes = facts.evidence().verdict() == Verdict.PASS;
    if (!found().isEmpty()) {
      return new Standing(
          Severity.WARNING,
          subject
              + (passes ? " is within its limits, but" : "")
              + (facts.isAllOnCandidate() ? " shows differences" : " differs from legacy"),
          passes
              ? "Decide whether the differences matter, because they do not stop the rollout."
              : "Decide whether the differences matter." + doubts());
    }
    return passes
        ? new Standing(Severity.OK, subject + " is within its limits", advance())
        : new Standing(
            Severity.WAITING, subject + " is not proven yet", "Wait for more evidence." + doubts());
  }

  /** Why there is no pass yet. */
  private String doubts() {
    return facts.evidence().checks().stream()
        .filter(check -> check.status() == Verdict.INCONCLUSIVE)
        .map(check -> " " + check.detail())
        .distinct()
        .limit(QUOTED_CHECKS)
        .collect(Collectors.joining());
  }

  private String advance() {
    if (facts.isAllOnCandidate()) {
      return "When you are sure, " + facts.command("finish") + " checks that legacy can go.";
    }
    if (!facts.steering().hasCandidate()) {
      return "When you are ready, add a `candidate` to the file and give it a share.";
    }
    Plan plan = facts.plan();
    if (plan == null) {
      return "When you are ready, raise the share with `turnout share %s PERCENT`."
          .formatted(facts.route());
    }
    if (plan.next() == null) {
      return "To go further, add a step to the plan.";
    }
    return plan.expectedAt() != null || plan.waitsFor().isEmpty()
        ? "Nothing. The plan climbs by itself."
        : "Nothing is urgent. The plan waits for " + Sentences.listing(plan.waitsFor()) + ".";
  }

  private String traffic() {
    Traffic traffic = facts.traffic();
    if (traffic == null) {
      return "Unknown. Routers that are running carry on at the share that they had.";
    }
    String split = split(traffic) + copies(traffic) + shortfall(traffic);
    if (facts.live() == null) {
      return split;
    }
    return switch (facts.live().routers()) {
      case ROUTING -> flowing(split);
      case NONE, STUCK -> "None is routed. Once a router is at work, " + split;
      case SILENT, UNKNOWN ->
          "As last known: "
              + split
              + (isWithoutStore() && facts.isSplit()
                  ? " A rollback since then would not show here."
                  : "");
    };
  }

  private String flowing(String split) {
    Steering steering = facts.steering();
    if (steering.isPaused()) {
      return "Paused for a handover, so new messages wait in the source. Otherwise, " + split;
    }
    if (steering.idleFor() != null) {
      return split + " No message has come for " + ReportText.duration(steering.idleFor()) + ".";
    }
    return isWithoutStore() ? "It still flows: " + split : split;
  }

  private static String split(Traffic traffic) {
    if (traffic.share().signum() == 0) {
      return "100% goes to legacy.";
    }
    return traffic.of(Side.LEGACY).signum() == 0
        ? "100% goes to the candidate."
        : "%s goes to the candidate and %s to legacy."
            .formatted(traffic.percent(Side.CANDIDATE), traffic.percent(Side.LEGACY));
  }

  private static String copies(Traffic traffic) {
    return traffic.of(Side.SHADOW).signum() == 0
        ? ""
        : " The shadow gets a copy of " + traffic.percent(Side.SHADOW) + ".";
  }

  private String shortfall(Traffic traffic) {
    if (traffic.share().compareTo(traffic.shareInFile()) == 0) {
      return "";
    }
    String why = facts.rollback() != null ? "the route is rolled back" : traffic.reason();
    return " The file allows the candidate %s%s."
        .formatted(Sentences.percent(traffic.shareInFile()), why == null ? "" : ", but " + why);
  }

  private boolean isWithoutStore() {
    return facts.live() != null && facts.live().storeProblem() != null;
  }

  /** A comparison's findings or, where that has none, those that the checks have counted. */
  private List<String> found() {
    List<String> findings = facts.evidence().findings();
    if (findings != null && !findings.isEmpty()) {
      return findings;
    }
    return facts.evidence().checks().stream()
        .filter(check -> countsMismatches(check) && !check.aborts())
        .filter(check -> check.observed() != null && check.observed() > 0)
        .map(Check::detail)
        .toList();
  }

  private static boolean countsMismatches(Check check) {
    return check.name().contains("_mismatch");
  }

  private List<String> differences() {
    if (!found().isEmpty()) {
      return found();
    }
    if (isWithoutStore()) {
      return List.of("Unknown until the store is back.");
    }
    if (facts.evidence().findings() == null) {
      return List.of(facts.command("compare") + " lists any differences.");
    }
    return List.of(
        switch (facts.evidence().verdict()) {
          case PASS ->
              facts.evidence().checks().stream().anyMatch(Narrator::countsMismatches)
                  ? "No difference was found."
                  : "None in the rates. No message was compared with its run on legacy.";
          case INCONCLUSIVE -> "No difference so far, on too little evidence to rule one out.";
          case ABORT -> "No other difference was found.";
        });
  }

  private String next() {
    Live live = facts.live();
    if (isWithoutStore()) {
      return "The guard and any plan wait for the store, and go on by themselves when it is back.";
    }
    if (facts.rollback() != null) {
      return "The candidate gets nothing until someone resumes the route."
          + (facts.plan() == null ? "" : " The plan then starts again from its first step.")
          + (live == null || live.reclaim() == null || live.reclaim().stuck()
              ? ""
              : " The candidate's backlog: " + Sentences.of(live.reclaim().progress()));
    }
    if (live != null && live.routers() != Routers.ROUTING) {
      return "Nothing changes until a router is at work.";
    }
    Handover handover = facts.steering().handover();
    if (handover != null) {
      return handover(handover);
    }
    Plan plan = facts.plan();
    if (plan == null) {
      return "The share stays as it is until you change it." + guard();
    }
    if (plan.next() == null) {
      return "The plan is at its last step." + guard();
    }
    return "The step to share %s %s.%s"
        .formatted(
            plan.next(),
            plan.waitsFor().isEmpty()
                ? "is due"
                : "waits for " + Sentences.listing(plan.waitsFor()),
            plan.expectedAt() == null
                ? ""
                : " It is expected at about " + facts.times().format(plan.expectedAt()) + ".");
  }

  private String handover(Handover handover) {
    String share = Sentences.percent(handover.share());
    return handover.retryAt() == null
        ? "Routing goes on at %s once %s has finished its queue."
            .formatted(share, handover.losing() == Side.LEGACY ? "legacy" : "the candidate")
        : "The raise to %s is tried again at %s."
            .formatted(share, facts.times().format(handover.retryAt()));
  }

  private String guard() {
    if (!facts.isSplit()
        || facts.evidence().verdict() == Verdict.ABORT
        || facts.steering().unjudged() != null) {
      return "";
    }
    return facts.live() != null && facts.live().hasNoWayBack()
        ? " Legacy has no consumer, so an abort would alert but not roll back."
        : " The guard keeps watching the candidate's limits.";
  }
}
