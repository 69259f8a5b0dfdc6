package dev.turnout.app.cli;

import dev.turnout.comparator.ReportJson;
import picocli.CommandLine.Option;

/** A command whose result is for people or, with {@code --json}, for programs. */
public abstract class ResultCommand extends Subcommand {
  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  protected final boolean isJson() {
    return json;
  }

  protected final void print(Record result, String words) {
    print(result, () -> out().println(words));
  }

  /** Prints the result as JSON, or else lets {@code words} print it for people. */
  protected final void print(Record result, Runnable words) {
    if (json) {
      printJson(result);
    } else {
      words.run();
    }
  }

  protected final void printJson(Record result) {
    out().print(ReportJson.write(result));
    out().flush();
  }
}
