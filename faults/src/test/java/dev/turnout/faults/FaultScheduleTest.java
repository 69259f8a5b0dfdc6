package dev.turnout.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FaultScheduleTest {
  @Test
  void aSeedAlwaysGivesTheSameSchedule() {
    assertThat(FaultSchedule.of(7, Deployment.KAFKA))
        .isEqualTo(FaultSchedule.of(7, Deployment.KAFKA));
    assertThat(FaultSchedule.of(7, Deployment.KAFKA).episodes())
        .isNotEqualTo(FaultSchedule.of(8, Deployment.KAFKA).episodes());
  }

  @Test
  void twoHundredSeedsMixEveryFault() {
    List<FaultSchedule> schedules =
        Stream.of(Deployment.REDIS, Deployment.REDIS_CLUSTER)
            .flatMap(
                each -> LongStream.range(0, 100).mapToObj(seed -> FaultSchedule.of(seed, each)))
            .toList();
    List<FaultSchedule.Episode> episodes =
        schedules.stream().flatMap(one -> one.episodes().stream()).toList();
    assertThat(episodes)
        .extracting(FaultSchedule.Episode::trouble)
        .contains(FaultSchedule.Trouble.values());
    assertThat(episodes)
        .extracting(FaultSchedule.Episode::blow)
        .contains(FaultSchedule.Blow.values());
    assertThat(episodes).extracting(FaultSchedule.Episode::rollback).contains(true, false);
    assertThat(schedules).extracting(FaultSchedule::replicas).containsOnly(1, 3);
  }
}
