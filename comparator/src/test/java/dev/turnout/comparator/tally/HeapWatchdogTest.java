package dev.turnout.comparator.tally;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Command;
import dev.turnout.testkit.Server;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class HeapWatchdogTest {
  @Test
  void stopsWorkThatKeepsGrowingBeforeAnyThreadRunsOutButNotWorkThatOnlyMakesGarbage() {
    List<String> command = new ArrayList<>(Server.java());
    command.addAll(List.of("-Xmx64m", "-XX:+ExitOnOutOfMemoryError"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Growing.class.getName()));

    assertThat(Command.run(new ProcessBuilder(command)).assertExit(0).out())
        .containsSubsequence("garbage is fine", "stopped");
  }

  static final class Growing {
    private Growing() {}

    public static void main(String[] arguments) {
      ComparisonProgress progress = new HeapWatchdog();
      List<byte[]> kept = new ArrayList<>();
      try {
        for (int step = 0; step < 5000; step++) {
          kept.add(new byte[100_000]);
          if (step < 3000 && kept.size() > 300) {
            kept.remove(0);
          } else if (step == 3000) {
            System.out.println("garbage is fine");
          }
          progress.reached("growing", 0);
        }
      } catch (HeapWatchdog.LowHeapException e) {
        System.out.println("stopped");
      }
    }
  }
}
