package dev.turnout.app.cli;

import dev.turnout.comparator.ReportJson;
import picocli.CommandLine.Option;

/** A command whose result is for people or, with {@code --json}, for programs. */
public abstract class ResultCommand extends Subcommand {
  @Option(names = "--json", description = "Print JSON.")
  public boolean json;

  public final void print(Record result, String words) {
    if (json) {
      printJson(result);
    } else {
      out().println(words);
    }
  }

  public final void printJson(Record result) {
    out().print(ReportJson.write(result));
    out().flush();
  }
}
