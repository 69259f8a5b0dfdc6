package dev.turnout.comparator.tally;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.evidence.EvidenceTally;
import dev.turnout.comparator.evidence.LegacyBaseline;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.RouteReadings;
import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.summary.MessageResult;
import dev.turnout.comparator.evidence.summary.MessageSummariser;
import dev.turnout.comparator.evidence.summary.MessageSummary;
import dev.turnout.comparator.evidence.summary.PairComparer;
import dev.turnout.comparator.invariants.Invariants;
import dev.turnout.comparator.join.BackgroundConsumer;
import dev.turnout.comparator.join.MessageHistory;
import dev.turnout.comparator.join.MessageJoin;
import dev.turnout.comparator.judge.CheckResults;
import dev.turnout.comparator.judge.Judge;
import dev.turnout.comparator.judge.SlowFindings;
import dev.turnout.comparator.report.ChangesReport;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.LiveSide;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.RowsReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.tally.tables.CaptureComparison;
import dev.turnout.comparator.tally.tables.RowReports;
import dev.turnout.comparator.tally.tables.TableComparison;
import dev.turnout.comparator.tally.tables.WorkedKeys;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rows.RowResult;
import dev.turnout.rows.split.ChangeSplit;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.BlockEntry;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds one route's report from a period's evidence, in bounded memory. Used once. */
public final class RouteComparison implements AutoCloseable {
  /** About 60 MB: a day of 25 job types on three sides, before older bins are widened. */
  private static final int MOST_BINS = 36_000;

  private static final String REPORTED_ROWS = "reported rows";

  private final Store store;
  private final RouteConfig route;
  private final EvidenceSpan span;
  private final boolean showValues;
  private final ComparisonProgress progress;
  private final EvidenceScan scan;
  private final WorkedKeys keys;
  private final MessageSummariser summariser;
  private final RouteEvidence evidence;
  private final Judge judge;
  private final BackgroundConsumer<MessageSummary> summaries;
  private final MessageExamples both;
  private final PairTally pairs;
  private final PairTally replays;
  private final Map<Side, SideTally> sides = new EnumMap<>(Side.class);
  private long messagesSeen;
  private double partMatched;

  public RouteComparison(
      Store store,
      RouteConfig route,
      EvidenceSpan span,
      boolean showValues,
      ComparisonProgress progress) {
    this.store = store;
    this.route = route;
    this.span = span;
    this.showValues = showValues;
    this.progress = (what, part) -> progress.reached(route.name() + ": " + what, part);
    scan = new EvidenceScan(store, route, span, showValues);
    keys = new WorkedKeys(store, route, scan, span);
    summariser = new MessageSummariser(route, scan.reader, scan.activity);
    LegacyBaseline baseline = LegacyBaseline.inForce(store, route.name());
    EvidenceTally tally = new EvidenceTally(route, scan.activity, baseline, span, MOST_BINS);
    evidence =
        new RouteEvidence(
            route,
            span,
            scan.activity,
            tally,
            baseline,
            new RouteReadings(store, route.name()),
            span.from());
    judge = new Judge(evidence);
    summaries =
        new BackgroundConsumer<>(summary -> tally.add(summary, 1, false, span.now(), false));
    both = new MessageExamples(scan.names);
    pairs = new PairTally(scan.names);
    replays = new PairTally(scan.names);
  }

  /** Returns the figures and checks. The caller adds the summary and other sentences. */
  public RouteReport report(ZoneId zone) {
    tally();
    scan.activity.countDeadLetters(route, evidence.readings());
    Side underTest = judge.sideUnderTest();
    List<Side> judged = judge.judgedSides(underTest);
    TableComparison.Result tables = tables(judged);
    ChangeSplit.Result split = capture(underTest, tables.checks());
    CheckResults results = judge.runChecks(underTest, SlowFindings.of(tables.checks()));
    Map<String, RowsReport> rows = new LinkedHashMap<>(tables.reports());
    paired(PairComparer::rows, null).ifPresent(reported -> rows.put(REPORTED_ROWS, reported));
    sides.values().removeIf(tally -> !judged.contains(tally.side) && !worthShowing(tally));
    SideReports reports = new SideReports(sides, judge, scan.names, route, zone);
    RolloutHistory history = history();
    Bin shadow = evidence.bins().total(Side.SHADOW);
    return new RouteReport(
        results.verdict(),
        "",
        List.of(),
        fileNotes(judged),
        List.of(),
        judge.versions(judged),
        history.share(),
        history.mirror(),
        history.report(),
        results.checks(),
        reports.sides(scan.activity.hasLedger()),
        reports.jobTypes(),
        both.result(),
        LiveSide.of(shadow.total(BinCounter.RELEASE_PAIRS), shadow.total(BinCounter.PAIRS)),
        pairs.result(),
        replays.result(),
        rows,
        paired(PairComparer::effects, evidence.tally().problem(Side.SHADOW)).orElse(null),
        route.capture() == null ? null : changes(split),
        Timelines.of(sides, judge, span),
        history.from(Instant.ofEpochMilli(span.from())),
        List.of());
  }

  /** An inconclusive report with no counts, for when the evidence could not be read in full. */
  public RouteReport withoutFigures(String why) {
    RolloutHistory history = history();
    return new RouteReport(
        Verdict.INCONCLUSIVE,
        "The evidence could not be judged.",
        List.of(),
        List.of(),
        List.of(),
        Map.of(),
        history.share(),
        history.mirror(),
        history.report(),
        List.of(Check.unread("evidence", why)),
        Map.of(),
        Map.of(),
        both.result(),
        LiveSide.LEGACY,
        null,
        null,
        Map.of(),
        null,
        null,
        Timelines.of(sides, judge, span),
        history.from(Instant.ofEpochMilli(span.from())),
        List.of());
  }

  private RolloutHistory history() {
    return new RolloutHistory(store, route, Instant.ofEpochMilli(span.to()));
  }

  /** Runs the checks of tables and invariants for the guard, and those of pairs if asked. */
  public SlowFindings slowFindings(Side underTest, boolean pairs) {
    tally();
    List<Check> checks = tables(judge.judgedSides(underTest)).checks();
    capture(underTest, checks);
    return new SlowFindings(checks, pairs ? judge.pairChecksNotPassed() : List.of());
  }

  private TableComparison.Result tables(List<Side> judged) {
    TableComparison.Result tables =
        new TableComparison(evidence, keys, showValues, progress).compare(judged);
    Instant from = Instant.ofEpochMilli(evidence.from(Side.CANDIDATE));
    tables
        .checks()
        .addAll(Invariants.check(store, route, Instant.ofEpochMilli(span.now()), from, keys));
    return tables;
  }

  /** Adds the checks of capture, and returns what a live split shows. */
  private ChangeSplit.@Nullable Result capture(Side underTest, List<Check> checks) {
    if (route.capture() == null) {
      return null;
    }
    CaptureComparison.Result result =
        new CaptureComparison(evidence, route.capture()).compare(underTest);
    checks.addAll(result.checks());
    return result.split();
  }

  private ChangesReport changes(ChangeSplit.@Nullable Result split) {
    return wording(Side.LEGACY)
        .of(requireNonNull(summariser.comparer(Side.LEGACY).changes()), split)
        .plus(
            wording(Side.CANDIDATE)
                .of(requireNonNull(summariser.comparer(Side.CANDIDATE).changes()), null));
  }

  /** A period in which the share reached or left 100 has pairs with each live side. */
  private Optional<RowsReport> paired(
      Function<PairComparer, RowResult> what, @Nullable String problem) {
    return Stream.of(Side.LEGACY, Side.CANDIDATE)
        .map(live -> wording(live).of(what.apply(summariser.comparer(live)), null, null, problem))
        .reduce(RowsReport::plus)
        .filter(report -> report.compared() > 0 || problem != null);
  }

  private RowReports wording(Side live) {
    return new RowReports(
        showValues,
        RouteComparison::origin,
        live == Side.LEGACY ? LiveSide.LEGACY : LiveSide.CANDIDATE);
  }

  private static WorkedKeys.Origin origin(String reference) {
    String[] ids = reference.split("\n", 2);
    return new WorkedKeys.Origin(ids[1], ids[0].isEmpty() ? null : ids[0]);
  }

  private boolean worthShowing(SideTally tally) {
    return route.sides().containsKey(tally.side)
        || tally.accounting().routed() + tally.outcomes.attempts + tally.counts.badLines > 0;
  }

  private void tally() {
    try (MessageJoin join = new MessageJoin(scan.selection.bytes())) {
      scan.into(join, part -> progress.reached("reading evidence", part));
      for (Side side : Side.values()) {
        sides.put(side, new SideTally(side, scan, span, route.abort()));
      }
      join.drain(this::add, this::matched);
      summaries.finish();
    }
  }

  private void matched(double part) {
    partMatched = part;
    progress.reached("matching outcomes", part);
  }

  private void add(MessageHistory history) {
    // The tallies can grow a lot within one partition, so let the listener check the heap often.
    if (++messagesSeen % 1024 == 0) {
      matched(partMatched);
    }
    boolean legacy = side(Side.LEGACY).add(history);
    boolean candidate = side(Side.CANDIDATE).add(history);
    boolean shadow = side(Side.SHADOW).add(history);
    BlockEntry replayed = history.replay().routed();
    boolean replay = replayed != null && span.contains(replayed.time());
    MessageSummary summary = summariser.summarise(history, evidence.tally()::counts);
    summaries.add(summary);
    if ((legacy || candidate) && scan.reader.ranOnBoth(history)) {
      both.add(history, history.onSide(Side.CANDIDATE));
    }
    MessageResult copy = summary.on(Side.SHADOW);
    if (shadow && (copy == null || isOfPresentVersion(copy))) {
      pairs.addJudged(history, summary);
    }
    if (replay) {
      replays.addReplay(history, summary);
    }
    if (!route.rows().isEmpty()) {
      keys.add(
          history,
          summary.results().stream().allMatch(this::isOfPresentVersion),
          legacy || candidate || shadow || replay);
    }
    if (!route.abort().invariants().isEmpty()) {
      keys.addWork(history);
    }
  }

  /** The present version is not judged on rows that an earlier version wrote. */
  private boolean isOfPresentVersion(MessageResult result) {
    return !result.attempted() || evidence.version(result.side()).includes(result);
  }

  private List<String> fileNotes(List<Side> judged) {
    List<String> notes = new ArrayList<>();
    for (Side side : Side.values()) {
      if (side == Side.LEGACY || judged.contains(side)) {
        judge
            .readings(side)
            .files()
            .filter(files -> files.known() && files.doubt() != null)
            .ifPresent(
                files -> notes.add("Outcomes of the " + side.label() + " side: " + files.doubt()));
      }
    }
    return notes;
  }

  private SideTally side(Side side) {
    return requireNonNull(sides.get(side));
  }

  @Override
  public void close() {
    keys.close();
  }
}
