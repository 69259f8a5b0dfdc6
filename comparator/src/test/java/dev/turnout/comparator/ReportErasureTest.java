package dev.turnout.comparator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.forget.Mentions;
import dev.turnout.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReportErasureTest {
  /** An older version's report, which has no situations and no shapes. */
  private static final String REPORT =
      """
      {"verdict": "abort", "from": "2030-01-01T02:00:00Z", "to": "2030-01-02T02:00:00Z",
       "values_shown": true,
       "routes": {"orders": {"verdict": "abort", "rows": {"users": {"differences": [{"examples": [
         {"key": {"id": "%s"}, "legacy": "ann@example.com", "message_id": "own"},
         {"key": {"id": "70", "line": "7"}, "legacy": "bo@example.com", "message_id": "other"}
       ]}]}}}}}
      """;

  @ParameterizedTest
  @ValueSource(strings = {"7", "abort"})
  void takesOnlyTheKeysExamplesAndKeepsTheFilesReaders(String key, @TempDir Path folder)
      throws IOException {
    Path json = Scratch.write(folder.resolve("report-2030-01-02.json"), REPORT.formatted(key));
    Path html = Scratch.write(folder.resolve("report-2030-01-02.html"), "ann@example.com");
    Files.setPosixFilePermissions(json, PosixFilePermissions.fromString("rw-rw-r--"));

    new ReportErasure(folder, "orders", "own"::equals, new Mentions(List.of(key)), Instant.EPOCH)
        .run();

    assertThat(json).content().contains("bo@example.com").doesNotContain("ann@", "forgotten");
    assertThat(html).content().doesNotContain("ann@");
    assertThat(Files.getPosixFilePermissions(json))
        .isEqualTo(PosixFilePermissions.fromString("rw-rw----"));
  }
}
