package dev.turnout.bench;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** A clock that moves only when it is set. */
public final class ManualClock extends Clock {
  private volatile long now;

  public ManualClock(long millis) {
    now = millis;
  }

  public void set(long millis) {
    now = millis;
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(now);
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    throw new UnsupportedOperationException("A simulation runs in UTC");
  }
}
