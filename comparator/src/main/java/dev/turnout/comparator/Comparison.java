package dev.turnout.comparator;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.evidence.Span;
import dev.turnout.comparator.join.FloodException;
import dev.turnout.comparator.report.Fixture;
import dev.turnout.comparator.report.Report;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.tally.FixtureSearch;
import dev.turnout.comparator.tally.Headroom;
import dev.turnout.comparator.tally.RouteComparison;
import dev.turnout.comparator.tally.Stage;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.messages.Message;
import dev.turnout.store.Store;
import dev.turnout.store.StoredMessage;
import java.time.Instant;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Builds reports from the store and the user's tables. It never reads a broker or a log file. */
public final class Comparison {
  private final Config config;
  private final Store store;
  private final Stage stage;

  public Comparison(Config config, Store store) {
    this(config, store, Stage.UNWATCHED);
  }

  public Comparison(Config config, Store store, Stage stage) {
    this.config = config;
    this.store = store;
    this.stage = stage;
  }

  /** Blocks for as long as it takes. Throws {@link StoreException} when the store is unreadable. */
  public Report report(List<String> routes, Period period, boolean showValues) {
    Span span = span(period);
    Instant to = Instant.ofEpochMilli(span.to());
    ZoneId zone = config.reports().zone();
    Optional<PastReport> last = new ReportFolder(config.reports().directory()).lastBefore(to);
    Map<String, RouteReport> reports = new LinkedHashMap<>();
    for (String name : routes) {
      RouteConfig route = requireNonNull(config.routes().get(name));
      try (RouteComparison comparison =
          new RouteComparison(store, route, span, showValues, stage)) {
        RouteReport figures = comparison.report(zone);
        List<String> findings = Findings.of(figures);
        reports.put(
            name,
            figures.withWords(
                Findings.summary(figures, findings),
                findings,
                Caveats.of(figures, route, config.retention(), span),
                Proposals.of(figures, route.abort()),
                last.map(past -> past.changes(name, figures)).orElse(List.of())));
      } catch (FloodException e) {
        reports.put(name, unjudged(route, span, String.valueOf(e.getMessage())));
      } catch (Headroom.Lacking | OutOfMemoryError e) {
        reports.put(name, unjudged(route, span, Headroom.LACKING));
      } catch (ConfigException e) {
        throw new ConfigException("Route " + name + ": " + e.getMessage(), e);
      }
    }
    Verdict verdict = Verdict.worst(reports.values().stream().map(RouteReport::verdict));
    return new Report(
        verdict,
        Instant.ofEpochMilli(span.from()),
        to,
        Instant.ofEpochMilli(span.now()),
        zone,
        showValues,
        reports);
  }

  private RouteReport unjudged(RouteConfig route, Span span, String why) {
    try (RouteComparison blank = new RouteComparison(store, route, span, false, stage)) {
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

  private Span span(Period period) {
    long now = store.clock().millis();
    Instant to = period.to();
    return new Span(
        period.from().toEpochMilli(), to == null ? now : to.toEpochMilli(), now, to == null);
  }
}
