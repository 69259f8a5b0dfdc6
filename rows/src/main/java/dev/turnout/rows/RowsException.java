package dev.turnout.rows;

/** The rows could not be compared, so the result is unknown. The message is safe to show. */
public final class RowsException extends RuntimeException {
  public RowsException(String message) {
    super(message);
  }

  public RowsException(String message, Throwable cause) {
    super(message, cause);
  }
}
