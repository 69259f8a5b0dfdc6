package dev.turnout.app.cli.evidence;

import dev.turnout.app.CommandFailure;
import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.PeriodOptions;
import dev.turnout.app.cli.ReasonOption;
import dev.turnout.app.cli.ResultCommand;
import dev.turnout.brokers.Broker;
import dev.turnout.comparator.Period;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.tally.ComparisonProgress;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.rollout.commands.RouteControls;
import dev.turnout.shadowwriter.ShadowReplay;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import dev.turnout.store.tables.CopyTable;
import java.time.Instant;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "replay",
    description = "Sends recorded copies to the shadow queue again, to try a fix on real traffic.",
    footer = {"%nExample:", "  turnout replay orders --since 12h --job-type order.paid"})
public final class ReplayCommand extends ResultCommand {
  private record Printed(long recorded, long sent, long unfit, @Nullable String stopped) {}

  @Parameters(paramLabel = "ROUTE", description = "The route.")
  private String name = "";

  @Mixin private final PeriodOptions options = new PeriodOptions();

  @Option(names = "--job-type", paramLabel = "TYPE", description = "Only this type; repeatable.")
  private Set<String> jobTypes = new HashSet<>();

  @Option(names = "--id", paramLabel = "ID", description = "Only this message; repeatable.")
  private Set<String> ids = new HashSet<>();

  @Option(names = "--limit", paramLabel = "N", description = "At most this many, oldest first.")
  private long limit = Long.MAX_VALUE;

  @Option(names = "--rate", paramLabel = "N", description = "Messages a second (default: 5000).")
  private long rate = 5000;

  @Option(names = "--dry-run", description = "Only count the copies.")
  private boolean dryRun;

  @Mixin private final ReasonOption reason = new ReasonOption();

  @Override
  public Integer call() {
    Config config = config();
    RouteConfig route = route(config, name);
    if (limit < 1 || rate < 1) {
      throw new ConfigException("--limit and --rate must be at least 1.");
    }
    Printed result;
    try (Store store = new Store(config.store());
        Broker broker = route.broker().open()) {
      Instant now = store.now();
      Period period = options.period(config, now);
      CopyTable.Filter filter =
          new CopyTable.Filter(
              name, period.from(), Objects.requireNonNullElse(period.to(), now), jobTypes, ids);
      result = replay(new ShadowReplay(store, route, broker), filter, store.copies().count(filter));
      if (result.sent() > 0) {
        record(store, route, result.sent());
      }
    }
    print(result, words(result));
    if (result.stopped() != null) {
      throw new CommandFailure("The replay stopped early: " + result.stopped());
    }
    return ExitCode.OK;
  }

  private void record(Store store, RouteConfig route, long sent) {
    String what = "replayed " + ReportText.count(sent, "recorded message") + " to the shadow";
    try {
      new RouteControls(store).record(route, "replay", what, reason.actor());
    } catch (StoreException e) {
      warn("the history lacks this replay. " + e.getMessage());
    }
  }

  private Printed replay(ShadowReplay replay, CopyTable.Filter filter, long recorded) {
    if (dryRun || recorded == 0) {
      return new Printed(recorded, 0, 0, null);
    }
    ComparisonProgress progress = progress();
    ShadowReplay.Summary summary =
        replay.run(
            filter,
            limit,
            rate,
            sent -> progress.reached("replaying", (double) sent / Math.min(recorded, limit)));
    return new Printed(recorded, summary.sent(), summary.unfit(), summary.stopped());
  }

  private String words(Printed result) {
    if (result.recorded() == 0) {
      return "No recorded copy matches. Copies are recorded while `mirror` is above 0.";
    }
    String recorded = ReportText.count(result.recorded(), "recorded message");
    return dryRun
        ? "Would send %s of %s to the shadow queue."
            .formatted(ReportText.number(Math.min(limit, result.recorded())), recorded)
        : "Sent %s of %s to the shadow queue%s. `turnout compare %s` shows how they fare."
            .formatted(
                ReportText.number(result.sent()),
                recorded,
                result.unfit() == 0
                    ? ""
                    : ", which cannot take " + ReportText.number(result.unfit()),
                name);
  }
}
