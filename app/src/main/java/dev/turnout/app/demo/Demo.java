package dev.turnout.app.demo;

import static java.util.Objects.requireNonNull;

import dev.turnout.app.CommandFailure;
import dev.turnout.comparator.ReportFormat;
import dev.turnout.comparator.report.ChangesReport;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Report;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.RowsReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.connections.Url;
import dev.turnout.messages.Side;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A whole migration, narrated. Every figure is read from the router's counts or the comparator. */
public final class Demo {
  private static final int ORDERS_PER_ACT = 400;

  private final DemoFolder folder;
  private final DemoSystem system;
  private final PrintWriter out;
  private final Instant opening = Instant.now();

  private Demo(DemoFolder folder, DemoSystem system, PrintWriter out) {
    this.folder = folder;
    this.system = system;
    this.out = out;
  }

  /**
   * @param broker null for a jobs table in SQLite
   */
  public static void play(Path path, @Nullable String broker, int ordersPerSecond, PrintWriter out)
      throws Exception {
    DemoFolder folder = DemoFolder.prepare(path, broker);
    out.println(
        "A shop's job charges a card, writes an invoice, lowers the stock and raises a balance.");
    out.println("It is moving from a legacy worker to a new one.");
    out.printf(
        "The queue is %s. No limit is written in %s: the new worker is judged against the old.%n",
        broker == null ? "a jobs table in SQLite" : "on " + Url.parse(broker), folder.file());
    try (DemoSystem system = new DemoSystem(folder, ordersPerSecond)) {
      Demo demo = new Demo(folder, system, out);
      demo.findTheBug();
      demo.abortAndRollBack(demo.climb());
      demo.count();
      if (broker != null) {
        out.printf(
            "The demo's queues start with %s, and can be deleted.%n",
            system.route().topology().source().name());
      }
    }
  }

  private void findTheBug() throws IOException, InterruptedException {
    act(
        "1. Shadow mode",
        "Legacy does all the work. The new worker repeats each job on the rows as legacy found them,");
    say("gets the answers that legacy got, and is rolled back.");
    system.deploy(Side.SHADOW, Invoicing.BANKERS_ROUNDING);
    sell(ORDERS_PER_ACT);
    say(
        "The payment service had %d calls, and declined %d."
            .formatted(system.payments().calls(), system.payments().declined()));
    Report report = judge(opening, Verdict.ABORT);
    Files.writeString(
        folder.path().resolve("shadow-report.html"), ReportFormat.HTML.render(report));
    say("The new worker rounds half a cent the other way. No customer saw it.");

    act("2. The fix", "The corrected worker is deployed, still as the shadow.");
    system.deploy(Side.SHADOW, Invoicing.CORRECT);
    Instant fixed = Instant.now();
    sell(ORDERS_PER_ACT);
    judge(fixed, Verdict.PASS);
  }

  /** Raises the share, and returns when the last step began. */
  private Instant climb() throws InterruptedException {
    act("3. Real traffic", "The share rises by an edit of the file. Nothing restarts.");
    Instant raised = Instant.now();
    share(10);
    sell(ORDERS_PER_ACT);
    Instant step = Instant.now();
    share(50);
    sell(ORDERS_PER_ACT);
    judge(raised, Verdict.PASS);
    return step;
  }

  private void abortAndRollBack(Instant step) throws InterruptedException {
    act(
        "4. A bad release",
        "It starts on a backlog, times out on its payment gateway, and crashes.");
    system.crashCandidate(ORDERS_PER_ACT, Invoicing.FAILING_GATEWAY, ORDERS_PER_ACT / 5);
    judge(step, Verdict.ABORT);

    act("5. Rollback", "Nobody types anything.");
    say(system.awaitRollback().text());
    say(
        "%d messages that waited for the candidate were reclaimed, and legacy has done them"
            .formatted(system.awaitReclaim()));
    sell(ORDERS_PER_ACT);
  }

  private void count() throws IOException, SQLException, InterruptedException {
    act(
        "6. The morning after",
        "The orders that failed are dead letters. Every order needs an invoice.");
    say("$ turnout dlq replay " + DemoSystem.ROUTE + " --to legacy");
    say("%d dead letters replayed".formatted(system.replayDeadLetters()));
    Files.writeString(
        folder.path().resolve("report.html"), ReportFormat.HTML.render(system.compare(opening)));
    Set<Long> invoiced = system.invoiced();
    Set<Long> lost = new HashSet<>(system.produced());
    lost.removeAll(invoiced);
    say(
        "%d produced, %d invoiced; %d lost"
            .formatted(system.produced().size(), invoiced.size(), lost.size()));
    if (!lost.isEmpty()) {
      throw new CommandFailure("Orders were lost: " + new TreeSet<>(lost));
    }
    out.printf(
        "%nOpen %s for the whole story, or shadow-report.html beside it for the bug.%n",
        folder.path().resolve("report.html"));
  }

  private void share(int percent) throws InterruptedException {
    say("$ turnout share " + DemoSystem.ROUTE + " " + percent);
    system.setShare(percent);
  }

  private void sell(int orders) throws InterruptedException {
    Map<Side, Long> routed = system.sell(orders);
    say(
        "%d orders: %d to legacy, %d to the candidate, %d copies to the shadow"
            .formatted(
                orders,
                routed.get(Side.LEGACY),
                routed.get(Side.CANDIDATE),
                routed.get(Side.SHADOW)));
  }

  /** Prints the comparator's verdict, and ends the demo if it is not the expected one. */
  private Report judge(Instant since, Verdict expected) {
    Report report = system.compare(since);
    RouteReport route = requireNonNull(report.routes().get(DemoSystem.ROUTE));
    say("$ turnout compare");
    for (Check check : route.checks()) {
      boolean headline =
          Set.of("error_rate", "outcome_mismatch", "row_mismatch").contains(check.name());
      if (check.status() != Verdict.PASS || (headline && route.verdict() == Verdict.PASS)) {
        String side = check.side() == null ? "" : check.side().label() + " ";
        say(
            "  %-6s %s%s %s, limit %s"
                .formatted(
                    check.status().label(),
                    side,
                    check.name(),
                    check.unit().show(check.observed()),
                    check.unit().show(check.limit())));
      }
    }
    showChanges(requireNonNull(route.changes()));
    say("  verdict: " + route.verdict().label());
    if (route.verdict() != expected) {
      throw new CommandFailure(
          "The demo expected the verdict " + expected.label() + ". " + route.summary());
    }
    return report;
  }

  private void showChanges(ChangesReport changes) {
    say(
        "  changes and calls: %d of %d messages differ"
            .formatted(changes.mismatched(), changes.compared()));
    for (RowsReport.Difference difference : changes.differences()) {
      say(
          "    %s, in %d: %s"
              .formatted(difference.column(), difference.count(), difference.explanation()));
      for (RowsReport.Example example : difference.examples().stream().limit(1).toList()) {
        say(
            "      %s: %s on legacy, %s on the shadow"
                .formatted(example.messageId(), example.legacy(), example.shadow()));
      }
    }
    changes.omissions().ifPresent(sentence -> say("    " + sentence));
  }

  private void act(String title, String text) {
    out.println();
    out.println(title);
    say(text);
  }

  private void say(String line) {
    out.println("   " + line);
  }
}
