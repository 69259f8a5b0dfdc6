package dev.turnout.app.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EndpointBreakerTest {
  private static final long SECOND = 1_000_000_000L;

  private final EndpointBreaker breaker = new EndpointBreaker("http://new/");

  private boolean counts(String job, Fault fault) {
    return breaker.failed(job, job, fault, breaker.answers(), 0);
  }

  @Test
  void oneJobThatAlwaysFailsUsesUpItsAttemptsAndPausesNothing() {
    for (int i = 0; i < 20; i++) {
      assertThat(counts("a", Fault.JOB)).isTrue();
    }
    assertThat(breaker.permits(0)).isTrue();
  }

  @Test
  void aHandlerThatFailsEveryJobIsDown() {
    assertThat(Stream.of("a", "b", "c", "d", "e", "a").map(job -> counts(job, Fault.JOB)))
        .containsExactly(true, true, true, true, false, false);
    assertThat(breaker.permits(0)).isFalse();
    assertThat(breaker.permits(SECOND)).isTrue();
    assertThat(breaker.permits(SECOND)).isFalse();

    breaker.answered();
    assertThat(breaker.permits(SECOND)).isTrue();
    assertThat(counts("a", Fault.JOB)).isTrue();
  }

  @Test
  void aTimeoutCountsOnlyWhileOtherJobsSucceed() {
    assertThat(counts("a", Fault.UNCLEAR)).isFalse();
    breaker.answered();
    assertThat(counts("a", Fault.UNCLEAR)).isTrue();
    assertThat(counts("a", Fault.UNCLEAR)).isFalse();
    breaker.answered();
    assertThat(counts("a", Fault.ENDPOINT)).isFalse();
  }

  @Test
  void aLongStallCostsOneJobAtATime() {
    counts("a", Fault.UNCLEAR);
    assertThat(breaker.endsStall(Fault.UNCLEAR, 599 * SECOND)).isFalse();
    assertThat(breaker.endsStall(Fault.ENDPOINT, 601 * SECOND)).isFalse();
    assertThat(breaker.endsStall(Fault.UNCLEAR, 601 * SECOND)).isTrue();
    assertThat(breaker.endsStall(Fault.UNCLEAR, 602 * SECOND)).isFalse();
    breaker.answered();
    assertThat(breaker.endsStall(Fault.JOB, 2000 * SECOND)).isFalse();
  }
}
