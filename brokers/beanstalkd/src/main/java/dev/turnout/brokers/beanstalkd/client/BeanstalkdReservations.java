package dev.turnout.brokers.beanstalkd.client;

import dev.turnout.common.Backoff;
import dev.turnout.connections.Url;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/**
 * The jobs that one connection has reserved. Only that connection can touch them, and closing it
 * releases them.
 */
public final class BeanstalkdReservations implements AutoCloseable {

  private static final Duration BLOCKING_RESERVE = Duration.ofSeconds(1);
  private static final Duration LONGEST_SILENCE = Duration.ofSeconds(10);

  private final BeanstalkdConnection connection;
  private final int mostJobs;
  private final long mostBytes;
  private final long largestJobBytes;
  private final Map<Long, ReservedJob> held = new HashMap<>();
  private final List<ReservedJob> arrived = new ArrayList<>();
  private final Backoff pauses = new Backoff(Duration.ofMillis(1), Duration.ofMillis(20), 0);
  private long bytes;
  private int pipelined = 1;

  /** Whether a blocking reserve awaits its reply. Other commands would queue behind it. */
  private boolean blocked;

  private long blockedAt;

  /** A reserved job. */
  public static final class ReservedJob {
    public final BeanstalkdJob job;
    public final long reserves;
    private volatile long touchedAt = System.nanoTime();

    /** Its TTR ran out or its connection ended, so the server may have offered it to others. */
    private volatile boolean expired;

    ReservedJob(BeanstalkdJob job, long reserves) {
      this.job = job;
      this.reserves = reserves;
    }

    /** Whether the reservation has ended, judged by the local clock too. Thread-safe. */
    public boolean isLost() {
      if (System.nanoTime() - touchedAt > TimeUnit.SECONDS.toNanos(job.ttrSeconds())) {
        expired = true;
      }
      return expired;
    }
  }

  public BeanstalkdReservations(Url.Host server, Tube tube, int mostJobs, long mostBytes)
      throws IOException {
    this.mostJobs = mostJobs;
    this.mostBytes = mostBytes;
    connection = new BeanstalkdConnection(server);
    try {
      largestJobBytes = connection.largestJobBytes();
      connection.watchOnly(tube.name());
    } catch (IOException e) {
      connection.close();
      throw e;
    }
  }

  /** Reserves what is ready, or waits for one job. */
  public void reserve(int most, Duration wait) throws IOException {
    if (!blocked && arrived.isEmpty()) {
      reserveReady(most);
    }
    if (!arrived.isEmpty()) {
      pauses.reset();
    } else if (held.isEmpty()) {
      awaitJob(wait);
    } else {
      // The protocol waits only whole seconds, which would hold up deletes and touches.
      LockSupport.parkNanos(Math.min(wait.toNanos(), pauses.nextNanos()));
    }
  }

  private void reserveReady(int wanted) throws IOException {
    int most =
        Math.min(Math.min(wanted, BeanstalkdConnection.MOST_PIPELINED), mostJobs - held.size());
    List<BeanstalkdConnection.Body> jobs = new ArrayList<>();
    long room = mostBytes - bytes;
    boolean more = true;
    while (more
        && jobs.size() < most
        && (room >= largestJobBytes || (held.isEmpty() && jobs.isEmpty()))) {
      // Any reserve may bring the largest job that the server allows.
      long asked =
          Math.max(1, Math.min(Math.min(pipelined, most - jobs.size()), room / largestJobBytes));
      List<BeanstalkdConnection.Body> some = connection.reserve(asked);
      more = some.size() == asked;
      for (BeanstalkdConnection.Body job : some) {
        jobs.add(job);
        room -= job.bytes().length;
      }
      pipelined =
          Math.max(
              1, Math.min(BeanstalkdConnection.MOST_PIPELINED, more ? pipelined * 2 : jobs.size()));
    }
    hold(jobs);
  }

  private void awaitJob(Duration wait) throws IOException {
    long deadline = System.nanoTime() + wait.toNanos();
    do {
      if (!blocked) {
        connection.command("reserve-with-timeout " + BLOCKING_RESERVE.toSeconds());
        blocked = true;
        blockedAt = System.nanoTime();
      }
      collect(Duration.ofNanos(Math.max(0, deadline - System.nanoTime())));
    } while (!blocked && arrived.isEmpty() && deadline - System.nanoTime() > 0);
  }

  /** Takes the reply of a blocking reserve, if there is one within the wait. */
  public void collect(Duration wait) throws IOException {
    if (blocked && connection.hasReply(wait)) {
      blocked = false;
      hold(connection.reserveReply());
    } else if (blocked && System.nanoTime() - blockedAt > LONGEST_SILENCE.toNanos()) {
      // Nothing is written while it waits, so TCP never notices a server that is gone.
      throw unanswered();
    }
  }

  private static IOException unanswered() {
    return new IOException("it did not answer a reserve");
  }

  private void hold(List<BeanstalkdConnection.Body> jobs) throws IOException {
    for (BeanstalkdConnection.JobWithStats found : connection.describe(jobs)) {
      BeanstalkdJob job = found.job();
      // A job that is already in the map has outlived its TTR and been reserved here again.
      if (!held.containsKey(job.id())) {
        ReservedJob one = new ReservedJob(job, found.stats().number("reserves"));
        held.put(job.id(), one);
        arrived.add(one);
        bytes += job.body().length;
      }
    }
  }

  /** The jobs reserved since the last call. */
  public List<ReservedJob> take() {
    List<ReservedJob> taken = List.copyOf(arrived);
    arrived.clear();
    return taken;
  }

  /** Restarts the TTR of the jobs that have used a quarter of it. */
  public void touch() throws IOException {
    // The worker drops a job that it considers lost, but the server may still have it reserved.
    release(
        held.values().stream()
            .filter(one -> one.expired)
            .collect(Collectors.toMap(one -> one, one -> 0L)));
    long now = System.nanoTime();
    List<ReservedJob> due =
        held.values().stream()
            .filter(one -> now - one.touchedAt > TimeUnit.SECONDS.toNanos(one.job.ttrSeconds()) / 4)
            .toList();
    for (ReservedJob one : due) {
      connection.command("touch " + one.job.id());
    }
    for (ReservedJob one : due) {
      one.touchedAt = now;
      if (connection.reply().require("TOUCHED", "NOT_FOUND").is("NOT_FOUND")) {
        one.expired = true;
        forget(one);
      }
    }
  }

  /** Deletes the jobs, and returns how many of them another consumer had taken meanwhile. */
  public int delete(List<ReservedJob> jobs) throws IOException {
    // If every reservation has expired, a blocking reserve may be pending. Wait for its reply.
    collect(LONGEST_SILENCE);
    if (blocked) {
      throw unanswered();
    }
    for (ReservedJob one : jobs) {
      connection.command("delete " + one.job.id());
    }
    int taken = 0;
    for (ReservedJob one : jobs) {
      taken += connection.reply().require("DELETED", "NOT_FOUND").is("DELETED") ? 0 : 1;
      forget(one);
    }
    return taken;
  }

  /** Gives jobs back, each with its delay in seconds. */
  public void release(Map<ReservedJob, Long> jobs) throws IOException {
    for (Map.Entry<ReservedJob, Long> one : jobs.entrySet()) {
      connection.command(one.getKey().job.release(one.getValue()));
    }
    for (ReservedJob one : jobs.keySet()) {
      connection.reply().require("RELEASED", "NOT_FOUND");
      forget(one);
    }
  }

  public boolean holds(ReservedJob one) {
    return one.equals(held.get(one.job.id())) && !one.expired;
  }

  private void forget(ReservedJob one) {
    if (held.remove(one.job.id(), one)) {
      bytes -= one.job.body().length;
    }
  }

  @Override
  public void close() {
    held.values().forEach(one -> one.expired = true);
    connection.close();
  }
}
