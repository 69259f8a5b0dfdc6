package dev.turnout.router;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.config.Percent;
import dev.turnout.config.Split;
import dev.turnout.messages.Job;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.messages.Reason;
import dev.turnout.messages.Side;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;

class SideChoiceTest {
  private static final Message MESSAGE = PlainMessage.of("{}");

  // In the route "orders", key 1001 has bucket 634 and key ORD-1003 has bucket 9952.
  private static final Job LOW = new Job("pay", null, null, "1001", null);
  private static final Job HIGH = new Job("pay", null, null, "ORD-1003", null);

  static Split split(String share, String mirror) {
    return new Split(
        Percent.parse(share), Percent.parse(mirror), "orders", null, Map.of(), Set.of(), Set.of());
  }

  private static Split everything(Set<String> jobs, Set<String> pin, Set<String> unpin) {
    return new Split(Percent.ALL, Percent.ALL, "orders", jobs, Map.of(), pin, unpin);
  }

  @ParameterizedTest
  @CsvFileSource(resources = "/buckets.tsv", delimiter = '\t', numLinesToSkip = 1)
  void bucketsMatchPhp(String salt, String key, int bucket) {
    assertThat(Buckets.of(salt, key)).isEqualTo(bucket);
  }

  @Test
  void candidateGetsBucketsBelowTheShare() {
    assertThat(SideChoice.of(LOW, MESSAGE, split("6.34", "0")).side()).isEqualTo(Side.LEGACY);
    assertThat(SideChoice.of(LOW, MESSAGE, split("6.35", "0")).side()).isEqualTo(Side.CANDIDATE);
  }

  @Test
  void mirrorCountsDownFromTheTop() {
    assertThat(SideChoice.of(HIGH, MESSAGE, split("0", "0.47")).mirrored()).isFalse();
    assertThat(SideChoice.of(HIGH, MESSAGE, split("0", "0.48")).mirrored()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"99.99, 100, false", "100, 0, false", "100, 0.47, false", "100, 0.48, true"})
  void candidatesMessagesAreMirroredOnlyAtShareHundred(
      String share, String mirror, boolean copied) {
    assertThat(SideChoice.of(HIGH, MESSAGE, split(share, mirror)))
        .isEqualTo(new SideChoice(Side.CANDIDATE, copied, Reason.BUCKET));
  }

  @Test
  void keylessMessageStaysOnLegacyAndIsMirroredOnlyAtHundred() {
    Job keyless = new Job("pay", null, null, null, Reason.KEY_NULL);
    assertThat(SideChoice.of(keyless, MESSAGE, split("100", "99.99")))
        .isEqualTo(new SideChoice(Side.LEGACY, false, Reason.KEY_NULL));
    assertThat(SideChoice.of(keyless, MESSAGE, split("100", "100")))
        .isEqualTo(new SideChoice(Side.LEGACY, true, Reason.KEY_NULL));
  }

  @Test
  void unlistedAndPinnedTypesNeverLeaveLegacy() {
    assertThat(SideChoice.of(LOW, MESSAGE, everything(Set.of("ship"), Set.of(), Set.of())))
        .isEqualTo(new SideChoice(Side.LEGACY, false, Reason.JOB_NOT_LISTED));
    assertThat(
            SideChoice.of(
                new Job(null, null, null, "1", null),
                MESSAGE,
                everything(Set.of("pay"), Set.of(), Set.of())))
        .isEqualTo(new SideChoice(Side.LEGACY, false, Reason.JOB_NOT_LISTED));
    assertThat(SideChoice.of(LOW, MESSAGE, everything(Set.of("pay"), Set.of("pay"), Set.of())))
        .isEqualTo(new SideChoice(Side.LEGACY, false, Reason.PINNED));
  }

  @Test
  void chainedJobLeavesLegacyOnlyWhenUnpinned() {
    Job chained = new Job("pay", null, null, "1001", Reason.CHAINED);
    assertThat(SideChoice.of(chained, MESSAGE, everything(Set.of("pay"), Set.of(), Set.of())))
        .isEqualTo(new SideChoice(Side.LEGACY, false, Reason.CHAINED));
    assertThat(SideChoice.of(chained, MESSAGE, everything(null, Set.of(), Set.of("pay"))).side())
        .isEqualTo(Side.CANDIDATE);
  }

  @ParameterizedTest
  @CsvSource({"50, 5, LEGACY", "50, 7, CANDIDATE", "5, 50, LEGACY", "0, 100, LEGACY"})
  void jobTypeGetsTheLowerOfItsOwnShareAndTheRoutes(String share, String own, Side side) {
    Split split =
        new Split(
            Percent.parse(share),
            Percent.NONE,
            "orders",
            null,
            Map.of("pay", Percent.parse(own)),
            Set.of(),
            Set.of());
    assertThat(SideChoice.of(LOW, MESSAGE, split).side()).isEqualTo(side);
  }
}
