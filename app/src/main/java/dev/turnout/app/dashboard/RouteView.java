package dev.turnout.app.dashboard;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.QueueRef;
import dev.turnout.comparator.render.Page;
import dev.turnout.comparator.render.ReportIndex;
import dev.turnout.comparator.render.ReportLayout;
import dev.turnout.comparator.report.Report;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.Config;
import dev.turnout.config.Percent;
import dev.turnout.config.PlanConfig;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rollout.commands.Status;
import dev.turnout.router.RouteStatus;
import dev.turnout.store.tables.HistoryEntry;
import java.math.BigDecimal;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One route's page, in the words and figures that its template shows. */
public record RouteView(
    Config config,
    RouteConfig route,
    Status status,
    Map<String, Double> rates,
    List<HistoryEntry> changes,
    ReportCache.Contents cached,
    boolean mayControl) {
  static final int CHANGES = 15;

  /**
   * One side in the page's flow diagram.
   *
   * @param percent of the keys that it gets; null when unknown
   */
  public record Branch(
      String side, String queue, @Nullable BigDecimal percent, boolean moving, List<String> facts) {
    public String label() {
      boolean copies = percent != null && side.equals(Side.SHADOW.label());
      return DashboardTables.percent(percent) + (copies ? " mirrored" : "");
    }

    public boolean isUnused() {
      return percent == null || percent.signum() == 0;
    }

    /** In pixels. */
    public long width() {
      return percent == null ? 2 : 2 + Math.round(percent.doubleValue() / 7);
    }
  }

  /**
   * @param state done, current or ahead
   */
  public record PlanStep(String name, String state) {}

  static Verdict tone(Status.Route route) {
    return isStopped(route) || route.latch() != null || route.freeze() != null
        ? Verdict.ABORT
        : route.verdict();
  }

  /** Whether no router is ready. Messages then wait in the source, whatever the verdict is. */
  private static boolean isStopped(Status.Route route) {
    return !route.routers().isEmpty()
        && route.routers().stream()
            .noneMatch(
                router ->
                    RouteStatus.State.valueOf(router.state().toUpperCase(Locale.ROOT)).isReady());
  }

  static String headline(Status.Route route) {
    if (isStopped(route)) {
      return "not routing";
    }
    return route.latch() != null ? "rolled back" : tone(route).label();
  }

  public String name() {
    return route.name();
  }

  public String tone() {
    return tone(current()).label();
  }

  public String headline() {
    return headline(current());
  }

  public String time() {
    return times().format(status.at());
  }

  public boolean hasSiblings() {
    return config.routes().size() > 1;
  }

  public String link(String page) {
    return DashboardTables.link(page, route.name());
  }

  public boolean mayRollBack() {
    return mayControl && current().latch() == null;
  }

  public String summary() {
    return "Share %s: %s"
        .formatted(DashboardTables.percent(current().effectiveShare()), current().reason());
  }

  /** The problems and warnings to show at the top of the page. */
  public List<String> notices() {
    Status.Route now = current();
    List<@Nullable String> notices = new ArrayList<>();
    notices.add(status.problem());
    if (now.latch() != null) {
      notices.add(
          "Since %s. The file's share is %s, and `turnout resume %s` clears the rollback."
              .formatted(
                  times().format(now.latch().at()),
                  DashboardTables.percent(now.share()),
                  route.name()));
    }
    notices.add(now.warning() == null ? null : "Warning: " + now.warning());
    notices.add(now.freeze() == null ? null : "Frozen: " + now.freeze().text());
    notices.add(now.reclaim() == null ? null : "Reclaim: " + now.reclaim().words());
    for (Status.Router router : now.routers()) {
      notices.add(router.problem() == null ? null : "A router says: " + router.problem());
    }
    if (now.routed() != null && now.routed().values().stream().allMatch(count -> count == 0)) {
      notices.add("No message has come from " + source() + " yet.");
    }
    return notices.stream().filter(Objects::nonNull).distinct().toList();
  }

  public String source() {
    return route.topology().source().name();
  }

  public List<String> sourceFacts() {
    List<String> facts = new ArrayList<>();
    if (!rates.isEmpty()) {
      facts.add(
          rate(
              rates.getOrDefault(Side.LEGACY.label(), 0.0)
                  + rates.getOrDefault(Side.CANDIDATE.label(), 0.0)));
    }
    Status.Queue queue = current().queues().get(Status.SOURCE);
    if (queue != null) {
      facts.add(queue.words());
    }
    return facts;
  }

  public List<Branch> branches() {
    BigDecimal share = current().effectiveShare();
    BigDecimal mirror = current().effectiveMirror();
    BigDecimal rest = share == null ? null : BigDecimal.valueOf(100).subtract(share);
    List<Branch> branches = new ArrayList<>(List.of(branch(Side.LEGACY, rest)));
    if (route.topology().candidate() != null) {
      branches.add(branch(Side.CANDIDATE, share));
    }
    if (route.topology().shadow() != null || (mirror != null && mirror.signum() > 0)) {
      branches.add(
          branch(Side.SHADOW, mirror == null || rest == null ? null : copied(mirror, rest)));
    }
    return branches;
  }

  /** Only legacy's keys are copied, except at share 100, where the candidate's are. */
  private static BigDecimal copied(BigDecimal mirror, BigDecimal legacyPercent) {
    return legacyPercent.signum() == 0 ? mirror : mirror.min(legacyPercent);
  }

  private Branch branch(Side side, @Nullable BigDecimal percent) {
    Double rate = rates.get(side.label());
    Status.Queue queue = current().queues().get(side.label());
    Long letters = cached.deadLetters().get(side);
    List<String> facts = new ArrayList<>();
    if (rate != null) {
      facts.add(rate(rate));
    }
    if (current().routed() != null) {
      facts.add(ReportText.number(current().routed().get(side.label())) + " routed");
    }
    if (queue != null) {
      facts.add(queue.words());
    }
    if (letters != null) {
      facts.add(ReportText.count(letters, "dead letter"));
    }
    QueueRef ref = route.topology().queue(side);
    return new Branch(
        side.label(),
        ref == null ? "the inert table" : ref.name(),
        percent,
        rate != null && rate > 0,
        facts);
  }

  private static String rate(double perSecond) {
    return ReportText.rounded(perSecond) + "/s";
  }

  public List<PlanStep> planSteps() {
    Status.Progress plan = current().plan();
    if (plan == null || route.plan() == null) {
      return List.of();
    }
    Percent at =
        plan.step().equals(PlanConfig.nameOf(Percent.NONE))
            ? Percent.NONE
            : Percent.parse(plan.step());
    return Stream.concat(route.plan().steps().stream(), Stream.of(at))
        .distinct()
        .sorted()
        .map(
            step ->
                new PlanStep(
                    step.isNone() ? PlanConfig.nameOf(step) : step + "%",
                    step.equals(at) ? "current" : at.isAbove(step) ? "done" : "ahead"))
        .toList();
  }

  public String planOutlook() {
    Status.Progress plan = requireNonNull(current().plan());
    return plan.next() == null
        ? "The plan is at its last step."
        : "Step "
            + plan.words(times()::format)
            + "."
            + (plan.promotion() == null ? "" : " " + plan.promotion().detail());
  }

  public List<Page.Section> checks() {
    return List.of(
        section(
            "Checks",
            ReportLayout.limits(current().checks(), times()),
            "The guard has not judged this step lately. It judges while the share or the mirror is above 0."));
  }

  public List<Page.Section> evidence() {
    Report report = cached.report();
    List<Page.Section> sections =
        report == null ? List.of() : ReportLayout.excerpt(report, route.name());
    String instead =
        report != null
            ? "No consumer has reported an outcome in the last hour."
            : requireNonNullElse(cached.problem(), "The last hour is being compared.");
    return sections.isEmpty() ? List.of(section("Over time", Stream.empty(), instead)) : sections;
  }

  public List<Page.Section> records() {
    List<HistoryEntry> newestFirst = new ArrayList<>(changes);
    Collections.reverse(newestFirst);
    return List.of(
        section("History", ReportLayout.history(newestFirst, times()), "Nothing is known."),
        section("Routers", DashboardTables.routers(current().routers()), "None is known."),
        section(
            "Past reports",
            ReportIndex.table(cached.pastReports(), "reports/"),
            "The next is written at " + config.reports().at() + "."));
  }

  private Status.Route current() {
    return requireNonNull(status.routes().get(route.name()));
  }

  private DateTimeFormatter times() {
    return ReportLayout.times(config.reports().zone());
  }

  private static Page.Section section(String title, Stream<Page.Part> parts, String whenEmpty) {
    List<Page.Part> all = parts.toList();
    return new Page.Section(title, all.isEmpty() ? List.of(new Page.Remark(whenEmpty)) : all);
  }
}
