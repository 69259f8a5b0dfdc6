package dev.turnout.app.cli;

import dev.turnout.connections.ConfigException;

/** Exit codes. */
public final class ExitCode {
  public static final int OK = 0;
  public static final int ABORT = 1;
  public static final int USAGE = 2;
  public static final int INCONCLUSIVE = 3;
  public static final int FAILURE = 4;

  private ExitCode() {}

  public static int of(Throwable failure) {
    return failure instanceof ConfigException ? USAGE : FAILURE;
  }
}
