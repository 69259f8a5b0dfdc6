package dev.turnout.store.blocks;

import java.util.List;
import java.util.Locale;

/** A number that an outcome may carry. Blocks hold the ordinal, so add new ones at the end. */
public enum Measure {
  DURATION_MS,
  DB_MS,
  HTTP_MS,
  CPU_MS,
  BOOT_MS,
  MEMORY_BYTES;

  public static final List<Measure> ALL = List.of(values());

  /** Its name in an outcome line. */
  public String field() {
    return name().toLowerCase(Locale.ROOT);
  }
}
