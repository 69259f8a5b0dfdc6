package dev.turnout.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.TurnoutCommand;
import java.io.PrintWriter;
import org.slf4j.LoggerFactory;

/** The entry point. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    // Exit if any thread dies, or the router would look alive. The broker redelivers its messages.
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          try {
            LoggerFactory.getLogger(Main.class).error("Thread {} died", thread.getName(), failure);
          } finally {
            Runtime.getRuntime().halt(ExitCode.FAILURE);
          }
        });
    System.exit(
        TurnoutCommand.execute(
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            arguments));
  }
}
