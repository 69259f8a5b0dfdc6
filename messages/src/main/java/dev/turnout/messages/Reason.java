package dev.turnout.messages;

import java.util.Locale;

/** Why a message went to its side. The labels are stored and appear in metrics and JSON. */
public enum Reason {
  BUCKET("its bucket decides"),
  KEY_MISSING("it has no key"),
  KEY_NULL("its key is null or empty"),
  KEY_NOT_SCALAR("its key is a list or an object, not one value"),
  UNREADABLE("it cannot be read in the route's format"),
  TOO_LARGE("it is larger than 16 MiB or nested more than 512 deep"),
  JOB_NOT_LISTED("its job type is not in `jobs`"),
  PINNED("its job type is in `pin`"),
  CHAINED("it is chained, and only its framework dispatches the next link"),
  BATCHED("it is batched, and only its framework finishes the batch"),
  UNIQUE("it is unique, and only its framework releases its lock"),
  ENCRYPTED("it is encrypted, and only its framework can read it"),
  DEBOUNCED("it is debounced, and only its framework knows whether a later job replaces it"),
  FALLBACK("the candidate's queue refused it"),
  RECLAIMED("it waited for the candidate when the share dropped to 0"),
  RESENT("it was a dead letter, and was replayed");

  private final String label = name().toLowerCase(Locale.ROOT);
  private final String explanation;

  Reason(String explanation) {
    this.explanation = explanation;
  }

  public String label() {
    return label;
  }

  public String explanation() {
    return explanation;
  }

  /** Whether only its framework can run the job, which then stays on legacy unless unpinned. */
  public boolean needsFramework() {
    return this == CHAINED
        || this == BATCHED
        || this == UNIQUE
        || this == ENCRYPTED
        || this == DEBOUNCED;
  }
}
