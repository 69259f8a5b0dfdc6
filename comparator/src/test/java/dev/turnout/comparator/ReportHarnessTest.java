package dev.turnout.comparator;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Tests that each play one scene. */
abstract class ReportHarnessTest {
  @TempDir Path folder;
  ReportHarness harness;

  void given(String moreYaml) {
    harness = new ReportHarness(folder, moreYaml);
  }

  @AfterEach
  void closeScene() {
    harness.close();
  }
}
