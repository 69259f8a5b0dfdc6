package dev.turnout.brokers.kafka;

/** A range of offsets in one partition: {@code from} is included, and {@code to} is not. */
record Span(long from, long to) {
  long length() {
    return to - from;
  }

  /** The part of the range at or after the offset. */
  Span after(long offset) {
    return new Span(Math.min(Math.max(from, offset), to), to);
  }
}
