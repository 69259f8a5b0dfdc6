package dev.turnout.messages;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** Short forms of a hook's lines, to compare with what the reader found. */
final class Outcomes {
  private Outcomes() {}

  /** One message's attempts, like {@code 1 retry IOError, 2 success}. */
  static String story(List<JsonNode> lines, Job job) {
    List<JsonNode> own =
        lines.stream().filter(line -> line.get("message_id").asText().equals(job.id())).toList();
    for (JsonNode line : own) {
      assertThat(line.get("job_type").asText()).isEqualTo(job.type());
      assertThat(line.path("live_queue").asText()).isNotEmpty();
      assertThat(line.get("duration_ms").asDouble()).isPositive();
      assertThat(line.get("cpu_ms").asDouble(-1)).isNotNegative();
      assertThat(OffsetDateTime.parse(line.get("time").asText())).isBefore(OffsetDateTime.now());
    }
    assertThat(lines).extracting(line -> line.get("attempt_nonce")).doesNotHaveDuplicates();
    // A retry can run, on another thread, before the line of the attempt before it is written.
    return own.stream()
        .sorted(Comparator.comparingInt(line -> line.get("attempt").asInt()))
        .map(
            line ->
                line.get("attempt")
                    + " "
                    + line.get("outcome").asText()
                    + " "
                    + line.get("error_type").asText(""))
        .map(String::strip)
        .collect(Collectors.joining(", "));
  }

  /** One field of each line, with single quotes for double ones; empty where it is absent. */
  static List<String> field(List<JsonNode> lines, String name) {
    return lines.stream().map(line -> line.path(name).toString().replace('"', '\'')).toList();
  }

  /** A folder that cannot be made, even by root. */
  static Path unwritable() throws IOException {
    return Files.createFile(Scratch.folder("blocked").resolve("file")).resolve("outcomes");
  }
}
