package dev.turnout.app.cli.rollout;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.app.cli.Terminal;
import dev.turnout.app.cli.Terminal.Tone;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.situation.Situation;
import dev.turnout.messages.Reason;
import dev.turnout.rollout.commands.Status;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Formats a {@link Status} for the terminal. */
record StatusText(PrintWriter out, Status.Route route, Instant now) {

  /**
   * @param earlier a previous status to compute rates from, or null to show none
   */
  static String of(Status status, @Nullable Status earlier) {
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    status
        .routes()
        .forEach(
            (name, route) -> {
              out.print(text.getBuffer().isEmpty() ? "" : "\n");
              new StatusText(out, route, status.at()).print(name, earlier);
            });
    return text.toString();
  }

  private void print(String name, @Nullable Status earlier) {
    situation(name);
    out.println();
    split();
    verdict();
    routers();
    if (earlier != null && earlier.routes().get(name) != null) {
      rates(earlier.routes().get(name), Duration.between(earlier.at(), now));
    }
    traffic();
  }

  private void situation(String name) {
    Situation situation = route.situation();
    Tone tone =
        switch (situation.severity()) {
          case OK -> Tone.GOOD;
          case WAITING -> Tone.TITLE;
          case WARNING -> Tone.DOUBTFUL;
          case CRITICAL -> Tone.BAD;
        };
    out.println(
        Terminal.painted(Tone.TITLE, name)
            + ": "
            + Terminal.painted(tone, situation.severity().words() + ". " + situation.headline()));
    answer("wrong", situation.problems());
    answer("to do", situation.actions());
    answer("traffic", List.of(situation.traffic()));
    answer("differs", situation.differences());
    answer("next", List.of(situation.next()));
  }

  private void answer(String label, List<String> sentences) {
    for (int i = 0; i < sentences.size(); i++) {
      Terminal.field(out, i == 0 ? label : "", sentences.get(i));
    }
  }

  private void split() {
    Terminal.field(
        out,
        "share",
        "%s, effective %s (%s)"
            .formatted(
                route.share(),
                requireNonNullElse(route.effectiveShare(), ReportText.UNKNOWN),
                route.reason()));
    BigDecimal mirror = route.effectiveMirror();
    boolean asWritten = mirror == null || mirror.compareTo(route.mirror()) == 0;
    Terminal.field(out, "mirror", route.mirror() + (asWritten ? "" : ", effective " + mirror));
    if (route.plan() != null) {
      plan(route.plan());
    }
    Status.Reclaim reclaim = route.reclaim();
    if (reclaim != null) {
      Terminal.field(out, "reclaim", reclaim.words());
    }
  }

  private void plan(Status.Progress plan) {
    Terminal.field(
        out,
        "plan",
        plan.steps().stream()
                .map(step -> step.equals(plan.step()) ? "[" + step + "]" : step)
                .collect(Collectors.joining(" > "))
            + (plan.steps().contains(plan.step()) ? "" : ", now: " + plan.step())
            + (route.stepSince() == null
                ? ""
                : ", for " + ReportText.duration(Duration.between(route.stepSince(), now))));
    if (plan.next() != null && plan.promotion() != null) {
      Terminal.field(out, "promotion", plan.promotion().detail());
    }
  }

  private void verdict() {
    boolean byHand = route.latch() != null && route.latch().evidence().isEmpty();
    Terminal.field(
        out,
        "verdict",
        Tone.of(route.verdict()),
        route.verdict().label(),
        byHand
            ? " (rolled back by hand)"
            : route.checks().isEmpty() ? " (the guard has not judged this step lately)" : "");
    counts("version", route.versions());
    for (Check check : route.checks()) {
      String figures =
          check.limit() == null
              ? ""
              : " %s, limit %s"
                  .formatted(check.unit().show(check.observed()), check.unit().show(check.limit()));
      Terminal.field(
          out,
          "",
          Tone.of(check.status()),
          "%-13s".formatted(check.status().label()),
          check.name()
              + (isOnSeveralSides(check) ? " (" + requireNonNull(check.side()).label() + ")" : "")
              + figures
              + (check.status() == Verdict.PASS ? "" : ". " + check.detail()));
    }
  }

  private boolean isOnSeveralSides(Check check) {
    return check.side() != null
        && route.checks().stream()
            .anyMatch(other -> other.name().equals(check.name()) && other.side() != check.side());
  }

  private void routers() {
    for (Status.Router router : route.routers()) {
      String tripped = router.tripped();
      boolean well = router.problem() == null && tripped.isEmpty();
      Terminal.field(
          out,
          "router",
          well ? Tone.GOOD : Tone.BAD,
          router.id() + " " + router.state(),
          (route.routers().size() > 1 ? ", share " + router.share() + " in its file" : "")
              + (tripped.isEmpty() ? ", breakers closed" : ", breakers: " + tripped)
              + (router.problem() == null ? "" : ": " + router.problem()));
    }
  }

  private void rates(Status.Route earlier, Duration since) {
    Map<String, String> rates = new LinkedHashMap<>();
    if (route.routed() == null || earlier.routed() == null) {
      return;
    }
    Status.rates(earlier.routed(), route.routed(), since)
        .forEach((side, rate) -> rates.put(side, ReportText.rounded(rate) + "/s"));
    counts("rate", rates);
  }

  private void traffic() {
    counts("routed", route.routed());
    Map<String, Long> kept = new TreeMap<>(route.reasons());
    kept.remove(Reason.BUCKET.label());
    counts("by reason", kept);
    counts("not copied", route.skippedCopies());
    route
        .queues()
        .forEach((side, queue) -> Terminal.field(out, side, queue.name() + ": " + queue.words()));
  }

  private void counts(String label, @Nullable Map<String, ?> counts) {
    if (counts != null && !counts.isEmpty()) {
      Terminal.field(out, label, pairs(counts));
    }
  }

  private static String pairs(Map<String, ?> values) {
    return values.entrySet().stream()
        .map(pair -> pair.getKey() + " " + pair.getValue())
        .collect(Collectors.joining(", "));
  }
}
