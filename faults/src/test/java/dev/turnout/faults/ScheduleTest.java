package dev.turnout.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  @Test
  void aSeedAlwaysGivesTheSameSchedule() {
    assertThat(Schedule.of(7, Deployment.KAFKA)).isEqualTo(Schedule.of(7, Deployment.KAFKA));
    assertThat(Schedule.of(7, Deployment.KAFKA).episodes())
        .isNotEqualTo(Schedule.of(8, Deployment.KAFKA).episodes());
  }

  @Test
  void twoHundredSeedsMixEveryFault() {
    List<Schedule> schedules =
        Stream.of(Deployment.REDIS, Deployment.REDIS_CLUSTER)
            .flatMap(each -> LongStream.range(0, 100).mapToObj(seed -> Schedule.of(seed, each)))
            .toList();
    List<Schedule.Episode> episodes =
        schedules.stream().flatMap(one -> one.episodes().stream()).toList();
    assertThat(episodes).extracting(Schedule.Episode::trouble).contains(Schedule.Trouble.values());
    assertThat(episodes).extracting(Schedule.Episode::blow).contains(Schedule.Blow.values());
    assertThat(episodes).extracting(Schedule.Episode::rollback).contains(true, false);
    assertThat(schedules).extracting(Schedule::replicas).containsOnly(1, 3);
  }
}
