package dev.turnout.brokers.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.connections.Url;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Of three Sentinels, the first two have seen a failover. */
class PrimarySelectorTest {
  private static final Url.Host OLD = new Url.Host("old", 6379);
  private static final Url.Host NEW = new Url.Host("new", 6379);

  private final PrimarySelector best = new PrimarySelector(3);

  @BeforeEach
  void failOver() {
    assertThat(weigh(says(3, OLD, 4), says(1, NEW, 5), says(2, NEW, 5))).isEqualTo(NEW);
  }

  @Test
  void standsWhileTheInformedSentinelsAreSilent() {
    assertThat(weigh(says(3, OLD, 4))).isEqualTo(NEW);
    assertThat(weigh(says(1, OLD, 6))).isEqualTo(OLD);
    assertThat(weigh(says(2, NEW, 5), says(3, NEW, 5))).isEqualTo(OLD);
  }

  @Test
  void standsWhenOneSentinelHasLostItsFile() {
    assertThat(weigh(says(1, OLD, 0))).isEqualTo(NEW);
  }

  @Test
  void followsRebuiltSentinelsAndTheirNextFailover() {
    assertThat(weigh(says(1, OLD, 0), says(3, OLD, 0))).isEqualTo(OLD);
    assertThat(weigh(says(3, NEW, 1))).isEqualTo(NEW);
  }

  private Url.Host weigh(PrimaryReport... answers) {
    return best.select(List.of(answers));
  }

  private static PrimaryReport says(int sentinel, Url.Host primary, long epoch) {
    return new PrimaryReport(new Url.Host("sentinel" + sentinel, 26379), primary, epoch);
  }
}
