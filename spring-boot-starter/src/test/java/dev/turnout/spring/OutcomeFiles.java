package dev.turnout.spring;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.common.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Reads what the starter has reported. */
final class OutcomeFiles {
  private OutcomeFiles() {}

  static List<JsonNode> read(Path root, String queue) throws IOException {
    List<JsonNode> lines = new ArrayList<>();
    if (!Files.exists(root.resolve(queue))) {
      return lines;
    }
    try (Stream<Path> files = Files.list(root.resolve(queue))) {
      for (Path file : files.sorted().toList()) {
        String text = Files.readString(file);
        for (String line : text.substring(0, text.lastIndexOf('\n') + 1).lines().toList()) {
          lines.add(Json.MAPPER.readTree(line));
        }
      }
    }
    return lines;
  }
}
