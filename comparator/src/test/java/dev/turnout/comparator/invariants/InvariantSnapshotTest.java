package dev.turnout.comparator.invariants;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.common.Json;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class InvariantSnapshotTest {
  @Test
  void aNoteWithADamagedFieldCountsAsNone() {
    InvariantSnapshot snapshot = new InvariantSnapshot(5, 9, Map.of(), List.of(), 1, 0);
    String note = Json.write(snapshot);

    assertThat(InvariantSnapshot.parse(note)).isEqualTo(snapshot);
    assertThat(InvariantSnapshot.parse(note.replace("keys", "kezs")))
        .isEqualTo(InvariantSnapshot.NONE);
  }
}
