package dev.turnout.worker.outcomes;

import java.io.Closeable;

/** Takes one queue's outcome lines. */
public interface OutcomeSink extends Closeable {
  /**
   * Takes one line of JSON, with its line break. Jobs' threads call it at once, so it must not wait
   * for a network, and never throws: a line that it loses shows in the report as missing.
   */
  void write(byte[] line);
}
