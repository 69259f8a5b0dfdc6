package dev.turnout.app.dashboard;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class BrowserTest {
  @Test
  void theInspectionFindsAViolation() throws IOException {
    Path page = Files.writeString(Scratch.folder("page").resolve("bad.html"), "<input>");
    try (Browser browser = new Browser()) {
      browser.open(page.toUri());

      assertThatThrownBy(() -> browser.inspect("bad")).hasMessageContaining("label: <input>");
    }
  }
}
