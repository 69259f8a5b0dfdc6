package dev.turnout.app.cli.evidence;

import dev.turnout.app.CommandFailure;
import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.ReasonOption;
import dev.turnout.app.cli.ResultCommand;
import dev.turnout.capture.CaptureException;
import dev.turnout.capture.journal.JournalDatabase;
import dev.turnout.capture.journal.JournalErasure;
import dev.turnout.comparator.ReportErasure;
import dev.turnout.comparator.forget.KeyErasure;
import dev.turnout.comparator.forget.Mentions;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.rollout.commands.RouteControls;
import dev.turnout.shadowwriter.files.OutcomeFiles;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import dev.turnout.store.tables.ErasureTable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "forget",
    description =
        "Erases one key's data from the store, capture's journal and the stored reports. It locks the store while it compacts it; routing goes on.",
    footer = {"%nExample:", "  turnout forget orders --key 4711 --reason \"request 83\""})
public final class ForgetCommand extends ResultCommand {
  /** What Java puts in an argument for bytes that it cannot decode. */
  private static final int UNDECODED = 0xFFFD;

  private static final List<String> OUT_OF_REACH =
      List.of(
          "messages in the broker's queues and dead letters, and in tables of failed jobs",
          "outcome files and logs",
          "reports on other machines, and files that compare, finish or export wrote",
          "backups, a database server's own logs and statistics, and the free space of capture's database",
          "other routes, and this key's future messages");

  /**
   * @param held whether the time of the key's messages can no longer pass
   * @param left what should have been erased and was not
   */
  private record Printed(
      String route,
      long messages,
      long outcomes,
      long copies,
      long parked,
      long journalEntries,
      int reports,
      long unfinished,
      boolean held,
      List<String> left,
      List<String> outOfReach) {}

  @Parameters(paramLabel = "ROUTE", description = "The route.")
  private String name = "";

  @Option(
      names = "--key",
      paramLabel = "KEY",
      required = true,
      description = "The key, as `explain` shows it.")
  private String key = "";

  @Option(
      names = "--delete-parked",
      description = "Also delete the key's parked messages, which no consumer has run.")
  private boolean deleteParked;

  @Mixin private final ReasonOption reason = new ReasonOption();

  private final List<String> left = new ArrayList<>();

  @Override
  public Integer call() {
    Config config = config();
    RouteConfig route = route(config, name);
    if (key.isEmpty()) {
      throw new ConfigException("--key is empty.");
    } else if (key.indexOf(UNDECODED) >= 0) {
      throw new ConfigException(
          "--key has characters that this shell's locale cannot pass on; set LC_ALL=C.UTF-8.");
    } else if (Mentions.of(key).matcher(reason.actor().reason()).find()) {
      throw new ConfigException("--reason names the key, and the history would keep it.");
    }
    Printed result;
    try (Store store = new Store(config.store(), Duration.ofMinutes(1))) {
      new OutcomeFiles(store, config, progress()::reached).read(route);
      result = forget(config, route, store);
    }
    print(result, () -> words(result));
    if (!left.isEmpty()) {
      throw new CommandFailure("Not everything is erased. " + String.join(" ", left));
    }
    return ExitCode.OK;
  }

  /** The evidence is erased after the journal and reports, because it names their messages. */
  private Printed forget(Config config, RouteConfig route, Store store) {
    KeyErasure erasure = new KeyErasure(store, route, key, progress());
    boolean held = erasure.holdTableAborts(config);
    long journal = eraseJournal(route, erasure);
    int reports = eraseReports(config, store, erasure);
    erasure.erase();
    ErasureTable tables = store.erasure(name);
    long copies = tables.deleteCopies(key);
    long parked = deleteParked ? tables.deleteParked(key) : 0;
    long waiting = tables.countParked(key);
    if (waiting > 0) {
      left.add(
          "Kept %s, which no consumer has run: `turnout dlq replay` sends them, and --delete-parked drops them for good."
              .formatted(ReportText.count(waiting, "parked message")));
    }
    KeyErasure.Found found = erasure.found();
    String what =
        "erased the data of one key's "
            + ReportText.count(found.messages(), "message")
            + (parked == 0 ? "" : ", and deleted " + ReportText.count(parked, "parked message"));
    new RouteControls(store).record(route, "forget", what, reason.actor());
    try {
      store.compact();
    } catch (StoreException e) {
      left.add(String.valueOf(e.getMessage()));
    }
    return new Printed(
        name,
        found.messages(),
        found.outcomes(),
        copies,
        parked,
        journal,
        reports,
        found.unfinished(),
        held,
        List.copyOf(left),
        OUT_OF_REACH);
  }

  private long eraseJournal(RouteConfig route, KeyErasure erasure) {
    if (route.capture() == null) {
      return 0;
    }
    try (JournalDatabase database = new JournalDatabase(route.capture().database())) {
      return new JournalErasure(database, name).erase(key, erasure.ids());
    } catch (CaptureException e) {
      left.add("Capture's journal may still hold its recordings. " + e.getMessage());
      return 0;
    }
  }

  private int eraseReports(Config config, Store store, KeyErasure erasure) {
    try {
      return new ReportErasure(
              config.reports().directory(),
              name,
              erasure::includes,
              erasure.mentions(),
              store.now().minus(config.retention().evidence()))
          .run();
    } catch (IOException e) {
      left.add(
          "A report in %s cannot be read or written (%s)."
              .formatted(config.reports().directory(), e.getClass().getSimpleName()));
      return 0;
    }
  }

  private void words(Printed result) {
    out().println("Erased from " + name + ":");
    out().println("  the key and ids of " + ReportText.count(result.messages(), "message"));
    out().println("  the values of " + ReportText.count(result.outcomes(), "outcome"));
    out().println("  " + ReportText.count(result.copies(), "recorded message"));
    out().println("  " + ReportText.count(result.parked(), "parked message"));
    out()
        .println("  " + ReportText.count(result.journalEntries(), "row") + " of capture's journal");
    out().println("  examples in " + ReportText.count(result.reports(), "report"));
    out().println("The messages still count, anonymously, with their times and results.");
    if (result.held()) {
      out()
          .println(
              "The tables differed or could not be read, so no period with these messages can pass.");
    }
    if (result.unfinished() > 0) {
      out()
          .println(
              "An outcome may still arrive for %s; run this again then."
                  .formatted(ReportText.count(result.unfinished(), "message")));
    }
    out().println("Out of reach:");
    OUT_OF_REACH.forEach(place -> out().println("  " + place));
  }
}
