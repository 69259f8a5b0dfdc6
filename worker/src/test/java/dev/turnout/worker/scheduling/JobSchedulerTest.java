package dev.turnout.worker.scheduling;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.intake.Claim;
import dev.turnout.messages.Job;
import dev.turnout.messages.Message;
import dev.turnout.worker.InMemoryWorker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JobSchedulerTest {
  private static final Duration LEASE = Duration.ofSeconds(30);

  private static final class Lease implements Claim {
    private final String body;
    private final int attempt;
    private boolean lost;

    Lease(String body, int attempt) {
      this.body = body;
      this.attempt = attempt;
    }

    @Override
    public Message message() {
      return new InMemoryWorker.Letter(body.getBytes(UTF_8), Map.of(), Map.of());
    }

    @Override
    public int attempt() {
      return attempt;
    }

    @Override
    public boolean isLost() {
      return lost;
    }
  }

  private final JobScheduler lanes = new JobScheduler(4, 100, LEASE, () -> 0);

  private Lease add(String body, int attempt) {
    Lease lease = new Lease(body, attempt);
    lanes.add(new ClaimedJob(lease, new Job("paid", body, 1, "key", null)));
    return lease;
  }

  private List<String> finishAll(Duration now) {
    List<String> ran = new ArrayList<>();
    lanes.wakeLost();
    for (ClaimedJob job = lanes.start(now.toNanos());
        job != null;
        job = lanes.start(now.toNanos())) {
      ran.add(job.messageId());
      lanes.stopped(job);
      lanes.remove(job);
    }
    return ran;
  }

  /** An outage has ended the leases of a failed job and its follower, but not a younger one. */
  private Lease loseTheFirstTwoOfThree() {
    List<Lease> leases = List.of(add("a", 1), add("b", 1), add("c", 1));
    ClaimedJob first = lanes.start(0);
    lanes.stopped(first);
    lanes.delay(first, Duration.ofHours(1).toNanos());
    leases.get(0).lost = true;
    leases.get(1).lost = true;
    assertThat(finishAll(Duration.ZERO)).isEmpty();
    return leases.get(2);
  }

  @Test
  void aJobWhoseLeaseRanOutKeepsItsPlaceUntilItComesBack() {
    loseTheFirstTwoOfThree();
    add("d", 1);
    add("a", 2);
    assertThat(finishAll(Duration.ofSeconds(1))).containsExactly("a");
    add("b", 2);
    assertThat(finishAll(Duration.ofSeconds(2))).containsExactly("b", "c", "d");
    assertThat(lanes.waiting()).isZero();
  }

  @Test
  void theKeyGoesOnAfterOneLeaseWhenAnotherWorkerGotThem() {
    loseTheFirstTwoOfThree();
    assertThat(finishAll(LEASE.minusSeconds(1))).isEmpty();
    assertThat(finishAll(LEASE)).containsExactly("c");
  }

  @Test
  void nothingIsKeptOnceAllAreLost() {
    loseTheFirstTwoOfThree().lost = true;
    assertThat(finishAll(Duration.ofSeconds(1))).isEmpty();
    assertThat(lanes.waiting()).isZero();
  }
}
