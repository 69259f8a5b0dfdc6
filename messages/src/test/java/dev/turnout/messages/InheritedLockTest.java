package dev.turnout.messages;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InheritedLockTest {
  private static final String JOB =
      """
      {"displayName":"Shop\\\\Shipping","job":"Illuminate\\\\Queue\\\\CallQueuedHandler@call",
       "data":{"commandName":"App\\\\Ship","command":"O:8:\\"App\\\\Ship\\":1:{s:1:\\"k\\";i:7;}"},
       "illuminate:log:context":{"data":[],"hidden":{"laravel_unique_job_key":"s:%d:\\"%s\\";"}}}
      """;

  @ParameterizedTest
  @CsvSource({
    "App\\ShipAll:,",
    "App\\Import:7,",
    "App\\Ship:7, UNIQUE",
    "App\\Ship7, UNIQUE",
    "Shop\\Shipping:7, UNIQUE",
    "99aa06d3014798d86001c324468d497f:7, UNIQUE"
  })
  void aLockThatNamesAnotherClassIsTheParents(String lock, Reason obstacle) {
    String key = "laravel_unique_job:" + lock;
    Job job =
        Readers.read(Format.LARAVEL, JOB.formatted(key.length(), key.replace("\\", "\\\\")), "k");
    assertThat(job.key()).isEqualTo("7");
    assertThat(job.obstacle()).isEqualTo(obstacle);
  }
}
