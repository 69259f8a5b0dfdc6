package dev.turnout.brokers.kafka.routing;

/** The offsets of the first and the last record that were written to one partition. */
public record WrittenRange(long first, long last) {
  /** For offsets that are not known. No stable offset passes it, so it never confirms a commit. */
  static final WrittenRange UNKNOWN = new WrittenRange(-1, Long.MAX_VALUE);

  WrittenRange including(WrittenRange other) {
    return new WrittenRange(Math.min(first, other.first), Math.max(last, other.last));
  }
}
