package dev.turnout.brokers.kafka;

/** The offsets of the first and the last record that were written to one partition. */
record WrittenRange(long first, long last) {
  /** No stable offset passes it, so the commit is not taken for confirmed. */
  static final WrittenRange UNKNOWN = new WrittenRange(-1, Long.MAX_VALUE);

  WrittenRange including(WrittenRange other) {
    return new WrittenRange(Math.min(first, other.first), Math.max(last, other.last));
  }
}
