package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.SideActivity;
import dev.turnout.comparator.evidence.VersionHistory;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.judge.equivalence.OutputCheck;
import dev.turnout.comparator.judge.equivalence.PairCheck;
import dev.turnout.comparator.judge.equivalence.TableChecks;
import dev.turnout.comparator.judge.failures.FailureCheck;
import dev.turnout.comparator.judge.queues.SideReadings;
import dev.turnout.comparator.judge.queues.TrafficChecks;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.messages.Side;
import dev.turnout.store.tables.SideReading;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Runs all checks on a route's evidence. The guard, reports, the HTTP gate and {@code finish} all
 * use it, so the same evidence always gives the same checks.
 *
 * <p>The side under test needs enough evidence to pass. A shadow beside a live candidate does not:
 * it can show a difference, but nobody has to keep it running or up to date.
 */
public final class Judge {
  private record From(Side side, long time) {}

  private final RouteEvidence evidence;
  private final Map<From, SideReadings> readings = new HashMap<>();

  public Judge(RouteEvidence evidence) {
    this.evidence = evidence;
  }

  /** A side's readings over the whole period, whichever versions ran. */
  public SideReadings readings(Side side) {
    return readings(side, evidence.readingsFrom());
  }

  private SideReadings readings(Side side, long from) {
    return readings.computeIfAbsent(
        new From(side, from), added -> new SideReadings(evidence, side, from));
  }

  /** The side that a report judges: the candidate if it had traffic, or gets it now. */
  public Side sideUnderTest() {
    RouteConfig route = evidence.route();
    Split split = route.split();
    if (isActive(Side.CANDIDATE) || isActive(Side.SHADOW)) {
      return isActive(Side.CANDIDATE) ? Side.CANDIDATE : Side.SHADOW;
    }
    return split.share().isNone()
            && (!split.mirror().isNone() || route.topology().candidate() == null)
        ? Side.SHADOW
        : Side.CANDIDATE;
  }

  private boolean isActive(Side side) {
    SideActivity own = evidence.activity(side);
    return own.firstRouted() != Long.MAX_VALUE
        || !evidence.bins().jobTypes(side).isEmpty()
        || own.suspectLines.between(evidence.span().from(), Long.MAX_VALUE) > 0;
  }

  /** The side under test, and also the shadow if it has run beside the candidate. */
  public List<Side> judgedSides(Side underTest) {
    // Count over the whole period: a new version's outcomes may all be dated before it was seen.
    long reports =
        evidence
            .activity(Side.SHADOW)
            .reports
            .between(evidence.span().from(), evidence.span().to());
    boolean beside = underTest == Side.CANDIDATE && reports > 0;
    return beside ? List.of(Side.CANDIDATE, Side.SHADOW) : List.of(underTest);
  }

  public CheckResults runChecks(Side underTest, SlowFindings slow) {
    CheckResults results = new CheckResults();
    realEffects().ifPresent(results::add);
    judgedSides(underTest).forEach(side -> forgottenRows(side).ifPresent(results::add));
    JudgedSide main = new JudgedSide(evidence, underTest, false);
    checkSideUnderTest(main, results);
    if (judgedSides(underTest).size() > 1) {
      checkShadowBesideCandidate(new JudgedSide(evidence, Side.SHADOW, false), results);
    }
    slow.pairs().forEach(results::replaceIfWorse);
    slow.tables().forEach(results::add);
    if (evidence.route().abort().rowMismatch() != null
        && evidence.route().rows().isEmpty()
        && evidence.route().capture() == null
        && !evidence.activity(Side.LEGACY).reportsRows()
        && !evidence.activity(Side.CANDIDATE).reportsRows()) {
      results.add(
          TableChecks.unread(
              "`row_mismatch` is written, but the route has no `rows` to compare.",
              underTest,
              main.limits));
    }
    new MissingOutcomesCheck(main, Side.LEGACY).judge().ifPresent(results::add);
    unreadable(Side.LEGACY).forEach(results::add);
    return results;
  }

  /** Aborts if a live worker has read the shadow's queue, whichever side or version is judged. */
  private Optional<Check> realEffects() {
    EvidenceSpan span = evidence.span();
    Instant from = Instant.ofEpochMilli(span.from());
    Iterator<SideReading> runs =
        evidence.readings().since(Side.SHADOW, SideReading.Subject.LIVE_RUN, from).iterator();
    SideReading first = runs.hasNext() ? runs.next() : null;
    if (first == null || !(span.open() || span.contains(first.at().toEpochMilli()))) {
      return Optional.empty();
    }
    String detail =
        "A worker with real effects has read the shadow's queue, so jobs ran twice; its outcomes are from %s. Take it off that queue, or set `mirror: 0`."
            .formatted(first.doubt());
    CheckLimit limit = new CheckLimit(Check.REAL_EFFECTS, Side.SHADOW, null, Check.Unit.MESSAGES);
    return Optional.of(limit.whole(Verdict.ABORT, null, detail));
  }

  private void checkSideUnderTest(JudgedSide judged, CheckResults results) {
    Side side = judged.side;
    List<Check> unreadable = unreadable(side);
    failures(judged, results);
    new UnfinishedCheck(judged, results, true).judge(isFileUnreadable(side));
    if (side == Side.SHADOW) {
      new PairCheck(judged, results, true).judge();
    }
    if (judged.whole().tested().whole().total(BinCounter.PAIRS) == 0) {
      new OutputCheck(judged, results).judge();
    }
    new DurationCheck(judged, results).judge();
    TrafficChecks queues = queues(judged, results);
    queues.deadLetters();
    queues.waiting();
    queues.reach();
    new MissingOutcomesCheck(judged, side).judge().ifPresent(results::add);
    unreadable.forEach(results::add);
    versions(side).ifPresent(results::add);
    if (judged.unroutedLeftOut() > 0) {
      CheckResults withUnrouted = new CheckResults();
      failures(new JudgedSide(evidence, side, true), withUnrouted);
      results.addAborts(withUnrouted);
    }
  }

  private static void failures(JudgedSide judged, CheckResults results) {
    new ConfiguredLimitsCheck(judged, results).judge();
    new FailureCheck(judged, results).judge();
  }

  private void checkShadowBesideCandidate(JudgedSide judged, CheckResults results) {
    boolean nextRelease =
        judged.whole().tested().whole().total(BinCounter.RELEASE_PAIRS) > 0 && isOtherVersion();
    new PairCheck(judged, results, nextRelease).judge();
    CheckResults own = new CheckResults();
    failures(judged, own);
    new UnfinishedCheck(judged, own, false).judge(isFileUnreadable(Side.SHADOW));
    queues(judged, own).deadLetters();
    results.addAborts(own);
    unreadable(Side.SHADOW).forEach(results::add);
  }

  private TrafficChecks queues(JudgedSide judged, CheckResults results) {
    return new TrafficChecks(
        judged,
        readings(judged.side, Math.max(evidence.readingsFrom(), evidence.from(judged.side))),
        results);
  }

  private boolean isOtherVersion() {
    String shadow = evidence.version(Side.SHADOW).name();
    String candidate = evidence.version(Side.CANDIDATE).name();
    return !shadow.isEmpty() && !candidate.isEmpty() && !shadow.equals(candidate);
  }

  /**
   * Whether the shadow's results apply to the candidate. If it was compared with legacy, they do
   * unless the versions are known to differ. Otherwise both must name the same version.
   */
  public boolean shadowSpeaksForCandidate(boolean againstLegacy) {
    String shadow = evidence.version(Side.SHADOW).name();
    return againstLegacy
        ? !isOtherVersion()
        : !shadow.isEmpty() && shadow.equals(evidence.version(Side.CANDIDATE).name());
  }

  public List<Check> pairChecksNotPassed() {
    CheckResults results = new CheckResults();
    new PairCheck(new JudgedSide(evidence, Side.SHADOW, false), results, false).judge();
    return results.checks().stream().filter(check -> check.status() != Verdict.PASS).toList();
  }

  /** The present version of each of those sides that names one, by the side's label. */
  public Map<String, String> versions(List<Side> sides) {
    Map<String, String> versions = new LinkedHashMap<>();
    sides.forEach(side -> versions.put(side.label(), evidence.version(side).name()));
    versions.values().removeIf(String::isEmpty);
    return versions;
  }

  private Optional<Check> versions(Side side) {
    VersionHistory.Present version = evidence.version(side);
    if (version.beside().isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        CheckLimit.doubt(
            "version",
            side,
            version.name().isEmpty()
                ? "The %s reports %d versions at once; `version` must be the same for every worker of a release."
                    .formatted(side.label(), version.beside().size())
                : "Beside %s, the %s is still running %s."
                    .formatted(version.name(), side.label(), ReportText.some(version.beside()))));
  }

  /** A forgotten key's rows can no longer be looked up, which must not end their differences. */
  private Optional<Check> forgottenRows(Side side) {
    Instant from = Instant.ofEpochMilli(evidence.from(side));
    for (SideReading held : evidence.readings().since(side, SideReading.Subject.FORGOTTEN, from)) {
      if (held.since() != null && held.since().toEpochMilli() <= evidence.span().to()) {
        return Optional.of(CheckLimit.doubt("forgotten", side, String.valueOf(held.doubt())));
      }
    }
    return Optional.empty();
  }

  private boolean isFileUnreadable(Side side) {
    return unreadableFiles(side).isPresent();
  }

  private Optional<Check> unreadableFiles(Side side) {
    return readings(side)
        .files()
        .filter(reading -> !reading.known())
        .map(reading -> CheckLimit.doubt("outcome_files", side, String.valueOf(reading.doubt())));
  }

  private List<Check> unreadable(Side side) {
    List<Check> checks = new ArrayList<>();
    unreadableFiles(side).ifPresent(checks::add);
    String problem = evidence.tally().problem(side);
    if (problem != null && side != Side.LEGACY) {
      checks.add(
          CheckLimit.doubt(
              "effects", side, "Some effects could not be compared: " + problem + "."));
    }
    return checks;
  }
}
