package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.SideActivity;
import dev.turnout.comparator.evidence.Span;
import dev.turnout.comparator.evidence.Versions;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.report.Words;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.messages.Side;
import dev.turnout.store.Reading;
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
  public Side sideOnTrial() {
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
    SideActivity own = evidence.activity().of(side);
    return own.firstRouted() != Long.MAX_VALUE
        || !evidence.tally().bins().jobTypes(side).isEmpty()
        || own.suspectLines.between(evidence.span().from(), Long.MAX_VALUE) > 0;
  }

  /** The side under test, and also the shadow if it has run beside the candidate. */
  public List<Side> judgedSides(Side onTrial) {
    // Count over the whole period: a new version's outcomes may all be dated before it was seen.
    long reports =
        evidence
            .activity()
            .of(Side.SHADOW)
            .reports
            .between(evidence.span().from(), evidence.span().to());
    boolean beside = onTrial == Side.CANDIDATE && reports > 0;
    return beside ? List.of(Side.CANDIDATE, Side.SHADOW) : List.of(onTrial);
  }

  public Ruling rule(Side onTrial, SlowFindings slow) {
    Ruling ruling = new Ruling();
    realEffects().ifPresent(ruling::add);
    Trial main = new Trial(evidence, onTrial, false);
    tryFully(main, ruling);
    if (judgedSides(onTrial).size() > 1) {
      tryBeside(new Trial(evidence, Side.SHADOW, false), ruling);
    }
    slow.pairs().forEach(ruling::overrule);
    slow.tables().forEach(ruling::add);
    if (evidence.route().abort().rowMismatch() != null
        && evidence.route().rows().isEmpty()
        && !evidence.activity().of(Side.LEGACY).reportsRows()
        && !evidence.activity().of(Side.CANDIDATE).reportsRows()) {
      ruling.add(
          TableChecks.unread(
              "`row_mismatch` is written, but the route has no `rows` to compare.",
              onTrial,
              main.limits));
    }
    new Missing(main, Side.LEGACY).judge().ifPresent(ruling::add);
    unreadable(Side.LEGACY).forEach(ruling::add);
    return ruling;
  }

  /** Aborts if a live worker has read the shadow's queue, whichever side or version is judged. */
  private Optional<Check> realEffects() {
    Span span = evidence.span();
    Iterator<Reading> runs =
        evidence
            .probes()
            .since(Side.SHADOW, Reading.Subject.LIVE_RUN, Instant.ofEpochMilli(span.from()))
            .iterator();
    return Optional.ofNullable(runs.hasNext() ? runs.next() : null)
        .filter(first -> span.open() || span.contains(first.at().toEpochMilli()))
        .map(
            first ->
                new Limit(Check.REAL_EFFECTS, Side.SHADOW, null, Check.Unit.MESSAGES)
                    .whole(
                        Verdict.ABORT,
                        null,
                        "A worker with real effects has read the shadow's queue, so jobs ran twice; its outcomes are from %s. Take it off that queue, or set `mirror: 0`."
                            .formatted(first.doubt())));
  }

  private void tryFully(Trial trial, Ruling ruling) {
    Side side = trial.side;
    List<Check> unreadable = unreadable(side);
    failures(trial, ruling);
    new UnfinishedCheck(trial, ruling, true).judge(isFileUnreadable(side));
    if (side == Side.SHADOW) {
      new PairCheck(trial, ruling, true).judge();
    }
    if (trial.whole().tested().whole().total(Event.PAIRS) == 0) {
      new OutputCheck(trial, ruling).judge();
    }
    new DurationCheck(trial, ruling).judge();
    TrafficChecks queues = queues(trial, ruling);
    queues.deadLetters();
    queues.waiting();
    queues.reach();
    new Missing(trial, side).judge().ifPresent(ruling::add);
    unreadable.forEach(ruling::add);
    versions(side).ifPresent(ruling::add);
    if (trial.straysLeftOut() > 0) {
      Ruling withStrays = new Ruling();
      failures(new Trial(evidence, side, true), withStrays);
      addAborts(withStrays, ruling);
    }
  }

  private static void failures(Trial trial, Ruling ruling) {
    new WrittenLimits(trial, ruling).judge();
    new FailureCheck(trial, ruling).judge();
  }

  private void tryBeside(Trial trial, Ruling ruling) {
    boolean nextRelease =
        trial.whole().tested().whole().total(Event.RELEASE_PAIRS) > 0 && isOtherVersion();
    new PairCheck(trial, ruling, nextRelease).judge();
    Ruling own = new Ruling();
    failures(trial, own);
    new UnfinishedCheck(trial, own, false).judge(isFileUnreadable(Side.SHADOW));
    queues(trial, own).deadLetters();
    addAborts(own, ruling);
    unreadable(Side.SHADOW).forEach(ruling::add);
  }

  private static void addAborts(Ruling from, Ruling to) {
    from.checks().stream()
        .filter(check -> check.status() == Verdict.ABORT)
        .filter(
            check ->
                to.checks().stream()
                    .noneMatch(
                        known ->
                            known.status() == Verdict.ABORT
                                && known.side() == check.side()
                                && known.name().equals(check.name())))
        .forEach(to::add);
  }

  private TrafficChecks queues(Trial trial, Ruling ruling) {
    return new TrafficChecks(
        trial,
        readings(trial.side, Math.max(evidence.readingsFrom(), evidence.from(trial.side))),
        ruling);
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

  public List<Check> objectionsToPairs() {
    Ruling ruling = new Ruling();
    new PairCheck(new Trial(evidence, Side.SHADOW, false), ruling, false).judge();
    return ruling.checks().stream().filter(check -> check.status() != Verdict.PASS).toList();
  }

  /** The present version of each of those sides that names one, by the side's label. */
  public Map<String, String> versions(List<Side> sides) {
    Map<String, String> versions = new LinkedHashMap<>();
    sides.forEach(side -> versions.put(side.label(), evidence.version(side).name()));
    versions.values().removeIf(String::isEmpty);
    return versions;
  }

  private Optional<Check> versions(Side side) {
    Versions.Present version = evidence.version(side);
    if (version.beside().isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new Limit("version", side, null, Check.Unit.MESSAGES)
            .unknown(
                version.name().isEmpty()
                    ? "The %s reports %d versions at once; `version` must be the same for every worker of a release."
                        .formatted(side.label(), version.beside().size())
                    : "Beside %s, the %s is still running %s."
                        .formatted(version.name(), side.label(), Words.some(version.beside()))));
  }

  private boolean isFileUnreadable(Side side) {
    return readings(side).files().filter(reading -> !reading.known()).isPresent();
  }

  private List<Check> unreadable(Side side) {
    List<Check> checks = new ArrayList<>();
    readings(side)
        .files()
        .filter(reading -> !reading.known())
        .ifPresent(
            reading ->
                checks.add(
                    new Limit("outcome_files", side, null, Check.Unit.MESSAGES)
                        .unknown(String.valueOf(reading.doubt()))));
    String problem = evidence.tally().problem(side);
    if (problem != null && side != Side.LEGACY) {
      checks.add(
          new Limit("effects", side, null, Check.Unit.MESSAGES)
              .unknown("Some effects could not be compared: " + problem + "."));
    }
    return checks;
  }
}
