package dev.turnout.comparator;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.join.TooMuchEvidenceException;
import dev.turnout.comparator.render.ReportLayout;
import dev.turnout.comparator.report.Fixture;
import dev.turnout.comparator.report.Report;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.situation.Situation;
import dev.turnout.comparator.tally.ComparisonProgress;
import dev.turnout.comparator.tally.FixtureSearch;
import dev.turnout.comparator.tally.HeapWatchdog;
import dev.turnout.comparator.tally.RouteComparison;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.messages.Message;
import dev.turnout.store.Store;
import dev.turnout.store.tables.HashedFieldTable;
import dev.turnout.store.tables.StoredMessage;
import java.time.Instant;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Builds reports from the store and the user's tables. It never reads a broker or a log file. */
public final class ReportGenerator {
  private final Config config;
  private final Store store;
  private final ComparisonProgress progress;

  public ReportGenerator(Config config, Store store) {
    this(config, store, ComparisonProgress.UNWATCHED);
  }

  public ReportGenerator(Config config, Store store, ComparisonProgress progress) {
    this.config = config;
    this.store = store;
    this.progress = progress;
  }

  /** Blocks for as long as it takes. Throws {@link StoreException} when the store is unreadable. */
  public Report report(List<String> routes, Period period, boolean showValues) {
    EvidenceSpan span = span(period);
    Instant to = Instant.ofEpochMilli(span.to());
    ZoneId zone = config.reports().zone();
    Instant from = Instant.ofEpochMilli(span.from());
    Optional<PastReport> last = new ReportFolder(config.reports().directory()).lastBefore(from, to);
    Map<String, RouteReport> reports = new LinkedHashMap<>();
    for (String name : routes) {
      RouteConfig route = requireNonNull(config.routes().get(name));
      try (RouteComparison comparison =
          new RouteComparison(store, route, span, showValues, progress)) {
        RouteReport figures = comparison.report(zone);
        List<String> findings = ReportFindings.of(figures);
        reports.put(
            name,
            figures.withWords(
                ReportFindings.summary(figures, findings),
                findings,
                Stream.concat(
                        Caveats.of(figures, route, config.retention(), span).stream(),
                        Stream.ofNullable(route.hash())
                            .flatMap(
                                hash ->
                                    new HashedFieldTable(store.notes())
                                        .warning(name, hash.fields()).stream()))
                    .toList(),
                LimitProposals.of(figures, route.abort()),
                last.map(past -> new ReportChanges(past, name, figures).sentences())
                    .orElse(List.of())));
      } catch (TooMuchEvidenceException e) {
        reports.put(name, unjudged(route, span, String.valueOf(e.getMessage())));
      } catch (HeapWatchdog.LowHeapException | OutOfMemoryError e) {
        reports.put(name, unjudged(route, span, HeapWatchdog.LOW_HEAP));
      } catch (ConfigException e) {
        throw new ConfigException("Route " + name + ": " + e.getMessage(), e);
      }
    }
    Map<String, Situation> situations = new LinkedHashMap<>();
    reports.forEach(
        (name, report) ->
            situations.put(
                name,
                new ReportSituation(
                        requireNonNull(config.routes().get(name)), report, ReportLayout.times(zone))
                    .tell()));
    Verdict verdict = Verdict.worst(reports.values().stream().map(RouteReport::verdict));
    return new Report(
        verdict, from, to, Instant.ofEpochMilli(span.now()), zone, showValues, situations, reports);
  }

  private RouteReport unjudged(RouteConfig route, EvidenceSpan span, String why) {
    try (RouteComparison blank = new RouteComparison(store, route, span, false, progress)) {
      return blank.withoutFigures(why);
    }
  }

  /** Empty if the period has no such message. {@code restore} decodes the broker's stored copy. */
  public Optional<Fixture> fixture(
      RouteConfig route,
      Period period,
      String messageId,
      Function<StoredMessage, Message> restore) {
    return new FixtureSearch(store, route, span(period), messageId).find(restore);
  }

  private EvidenceSpan span(Period period) {
    long now = store.clock().millis();
    Instant to = period.to();
    return new EvidenceSpan(
        period.from().toEpochMilli(), to == null ? now : to.toEpochMilli(), now, to == null);
  }
}
