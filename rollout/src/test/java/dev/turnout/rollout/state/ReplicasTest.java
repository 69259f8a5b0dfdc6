package dev.turnout.rollout.state;

import static dev.turnout.rollout.Given.heard;
import static dev.turnout.rollout.Given.percent;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.config.Percent;
import dev.turnout.rollout.Given;
import dev.turnout.store.tables.HeartbeatTable;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplicasTest {
  @Test
  void tellsOfASilentRouterOnlyIfItFedTheCandidate() {
    assertThat(of(heard("a", 5, 0, 9), heard("b", 5, 7, 9)).hasSilentSender()).isTrue();
    assertThat(of(heard("a", 5, 0, 9), heard("b", 0, 7, 9)).hasSilentSender()).isFalse();
  }

  @Test
  void lowestLivingFileWins() {
    Replicas replicas = of(heard("a", 5, 0, 9), heard("b", 50, 0, 9), heard("c", 10, 1, 9));
    assertThat(replicas.cap("a", true, Percent.NONE)).isEqualTo(percent(10));
    assertThat(replicas.lowest()).isEqualTo(percent(5));
  }

  @Test
  void killedRoutersLowerShareHoldsUntilTheOthersHaveBeenEdited() {
    HeartbeatTable.StoredHeartbeat killed = heard("a", 10, 30, 40);
    assertThat(of(killed, heard("b", 50, 0, 900), heard("c", 50, 0, 5)).lowest())
        .isEqualTo(percent(10));
    assertThat(of(killed, heard("b", 50, 0, 6), heard("c", 50, 0, 5)).lowest())
        .isEqualTo(percent(50));
  }

  @Test
  void silenceJustAfterAnOutageIsNotDeath() {
    Replicas replicas = of(heard("a", 50, 0, 20), heard("b", 10, 30, 900));
    assertThat(replicas.cap("a", false, Percent.NONE)).isEqualTo(percent(10));
    assertThat(replicas.allPausedFor(Given.START, false)).isFalse();
    assertThat(replicas.cap("a", true, Percent.NONE)).isEqualTo(Percent.ALL);
    assertThat(replicas.allPausedFor(Given.START, true)).isTrue();
    assertThat(replicas.allPausedFor(Given.after(1), true)).isFalse();
  }

  private static Replicas of(HeartbeatTable.StoredHeartbeat... heard) {
    return new Replicas(List.of(heard));
  }
}
