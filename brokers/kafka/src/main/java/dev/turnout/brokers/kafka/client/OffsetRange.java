package dev.turnout.brokers.kafka.client;

/** A range of offsets in one partition: {@code from} is included, and {@code to} is not. */
public record OffsetRange(long from, long to) {
  public long length() {
    return to - from;
  }

  /** The part of the range at or after the offset. */
  public OffsetRange after(long offset) {
    return new OffsetRange(Math.min(Math.max(from, offset), to), to);
  }
}
