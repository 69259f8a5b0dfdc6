package dev.turnout.rows.split;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.capture.CaptureConfig;
import dev.turnout.capture.journal.LiveSample;
import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;

class ChangeSplitTest {
  @Test
  void twoSidesThatDoTheSameToOtherKeysNeverDiffer() {
    for (int seed = 0; seed < 100; seed++) {
      assertThat(differences(seed, 300, 5 + 3 * seed, amount -> amount))
          .as("seed " + seed)
          .isEmpty();
    }
  }

  @Test
  void aColumnThatMovesDifferentlyIsCertain() {
    for (IntUnaryOperator bug :
        List.<IntUnaryOperator>of(amount -> -amount, amount -> amount * 100, amount -> 0)) {
      assertThat(differences(1, 300, 100, bug))
          .anyMatch(found -> found.certain() && found.name().startsWith("customers"));
    }
  }

  @Test
  void aFewMessagesThatLeaveATableAloneOnlyRaiseADoubt() {
    assertThat(differences(1, 20, 3, amount -> 0))
        .isNotEmpty()
        .noneMatch(ChangeSplit.Difference::certain);
  }

  private static List<ChangeSplit.Difference> differences(
      int seed, int ofLegacy, int ofCandidate, IntUnaryOperator candidate) {
    Database database = Database.of(Url.parse("sqlite:shop.db"), Path.of(""));
    ChangeSplit split = new ChangeSplit(new CaptureConfig(database, database, null, Set.of()));
    Random random = new Random(seed);
    for (int key = 0; key < ofLegacy + ofCandidate; key++) {
      boolean legacy = key < ofLegacy;
      int before = random.nextInt(100_000);
      int amount = 100 + (int) Math.exp(7 + random.nextGaussian());
      String changes =
          """
          [{"table":"customers","key":["id"],"old":{"id":%1$d,"balance":%2$d},"new":{"id":%1$d,"balance":%3$d}}]"""
              .formatted(key, before, before + (legacy ? amount : candidate.applyAsInt(amount)));
      split.add(
          new LiveSample(
              "paid", legacy ? "legacy" : "candidate", "k" + key, Duration.ZERO, changes));
    }
    return split.result().differences();
  }
}
