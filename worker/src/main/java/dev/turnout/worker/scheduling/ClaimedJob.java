package dev.turnout.worker.scheduling;

import dev.turnout.brokers.intake.Claim;
import dev.turnout.messages.Job;
import java.time.Instant;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A claimed job, from its claim to its settlement. One thread at a time changes it. */
public final class ClaimedJob {
  public final Claim claim;
  public final Job job;

  /** Null for a job that needs no order. */
  public final @Nullable String key;

  /** How often it has failed in this worker. {@code excused} of those use up no attempt. */
  private int failures;

  private int excused;
  private int repeats;
  private int slowRewinds;

  /** Whether its next attempt runs alone, because it may be what keeps ending the process. */
  boolean suspect;

  /** When a delayed job may run again, by {@link System#nanoTime}. */
  long dueNanos;

  /** After a lost claim, until when the key's later jobs wait for its redelivery; else null. */
  @Nullable Long awaitedUntil;

  private @Nullable Instant expires;
  private boolean expired;

  public ClaimedJob(Claim claim, Job job) {
    this.claim = claim;
    this.job = job;
    key = job.key() != null ? job.key() : claim.orderKey();
  }

  /** The number of the attempt that runs now, or next. */
  public int attempt() {
    return claim.attempt() + failures;
  }

  /** Null lets the job start at any time. */
  public void expireAt(@Nullable Instant time) {
    expires = time;
  }

  /** Called as each attempt starts, so that one that has started in time may end later. */
  public void checkExpiry(Instant now) {
    expired = expires != null && !now.isBefore(expires);
  }

  /** Whether the attempt must fail as {@link Expiry} says, in place of running the job. */
  public boolean isExpired() {
    return expired;
  }

  public int excused() {
    return excused;
  }

  /** How often an attempt has been begun again without counting. */
  public int repeats() {
    return repeats;
  }

  public void countRepeat() {
    repeats++;
  }

  public void countFailure(boolean isExcused) {
    failures++;
    excused += isExcused ? 1 : 0;
  }

  boolean isCopyOf(ClaimedJob other) {
    return Objects.equals(job.id(), other.job.id())
        && Arrays.equals(claim.message().body(), other.claim.message().body());
  }

  /** As in the router's ledger: the message's own id, else the one that its queue gave it. */
  public @Nullable String messageId() {
    return job.id() != null ? job.id() : claim.destinationId();
  }

  /** Counts a rewind that held its locks for long and still gave way. Returns how many have. */
  public int rewoundSlowly() {
    return ++slowRewinds;
  }
}
