package dev.turnout.capture;

import java.util.Locale;
import java.util.stream.Stream;

/** Why a message's changes could not be compared. The routines give these in lower case. */
public enum NotComparable {
  NOT_RECORDED("the live side's attempt was not recorded, or the recording is gone"),
  UNFINISHED("the live side had not finished"),
  INTERRUPTED("an earlier attempt changed rows and never ended"),
  REINSTALLED("it was recorded before capture was last installed"),
  JOURNAL_FAILED("the journal could not be written or read; run `turnout check`"),
  POOLED(
      "it ran behind PgBouncer, which needs `application_name_add_host = 1` to keep sessions apart"),
  TOO_LARGE("its changes or calls are past capture's limits"),
  TOO_FAR_BEHIND("its key has changed too much since; the shadow lags too far"),
  REFERENCED("a later row refers to one that it added"),
  UNDO_FAILED("its changes could not be undone, as when a later row has taken a unique value"),
  LOCKED("its rows stayed locked by other sessions"),
  OVERLAPPED("it differs, but another message of its key ran at the same time"),
  HIDDEN("some of its values were under `ignore` when it ran; replay it"),
  NOT_REPORTED("the shadow's outcome has no readable `changes`");

  private final String words;

  NotComparable(String words) {
    this.words = words;
  }

  public static NotComparable of(String label) {
    return Stream.of(values())
        .filter(reason -> reason.label().equals(label))
        .findFirst()
        .orElse(NOT_REPORTED);
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public String words() {
    return words;
  }

  /** The {@code changes} of an outcome that has this reason. */
  public String json() {
    return "{\"not_comparable\":\"" + label() + "\"}";
  }
}
