package dev.turnout.capture;

import dev.turnout.connections.Database;
import java.sql.SQLException;

/** Capture's tables or routines could not be used. The message is for the user. */
public final class CaptureException extends RuntimeException {
  public CaptureException(String message) {
    super(message);
  }

  public CaptureException(Database database, SQLException cause) {
    super(
        "Capture cannot use %s: %s"
            .formatted(database, String.valueOf(cause.getMessage()).lines().findFirst().orElse("")),
        cause);
  }
}
