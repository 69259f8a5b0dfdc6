package dev.turnout.shadowwriter.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileTailTest {
  private static final String GOOD = "{\"message_id\":\"1\",\"outcome\":\"success\"}\n";
  private static final String BAD = "{\"message_id\":\"2\",\"outcome\":\"fine\"}\n";

  @Test
  void aCutOffFirstLineAndAHalfWrittenLastOneAreNoProblems(@TempDir Path folder)
      throws IOException {
    String text = GOOD + GOOD + BAD + GOOD.substring(0, 30);
    LogFile file = LogFile.at(Files.writeString(folder.resolve("log"), text)).orElseThrow();

    FileTail tail = FileTail.read(file, text.length() - 5, ZoneOffset.UTC);

    assertThat(tail.outcomes()).hasSize(1);
    assertThat(tail.problems()).singleElement().asString().contains("fine");
    assertThat(tail.lastLiveRun()).isZero();
  }
}
