package dev.turnout.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.store.Store;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrivateFilesTest {
  @TempDir Path folder;

  @BeforeEach
  void configure() {
    Scratch.write(
        folder.resolve("turnout.yaml"),
        """
        store: sqlite:made/store/turnout.db
        routes:
          orders:
            broker: sqlite:jobs.db
            table: jobs
            source: orders
            legacy: {queue: old, outcomes: old/*.jsonl}
            candidate: {queue: new, outcomes: new/*.jsonl}
            key: order_id
        """);
  }

  @Test
  void newFilesArePrivateAndAnUnreadableOutcomeFileIsNamed() throws IOException {
    String lines =
        IntStream.range(0, 50)
            .mapToObj("{\"message_id\":\"m%d\",\"outcome\":\"success\"}\n"::formatted)
            .collect(Collectors.joining());
    Files.createDirectory(folder.resolve("old"));
    Files.createDirectory(folder.resolve("new"));
    Scratch.write(folder.resolve("old/a.jsonl"), lines);
    Scratch.write(folder.resolve("new/a.jsonl"), lines.replace("\"m1", "\"n1"));
    Path closed = Scratch.write(folder.resolve("new/b.jsonl"), lines);
    Command.run("chmod", "0", closed.toString()).assertExit(0);
    List<String> command = new ArrayList<>(List.of("sh", "-c", "umask 0; exec \"$@\"", "sh"));
    if (System.getProperty("user.name").equals("root")) {
      // Root may read any file, unless it gives up its capabilities.
      command.addAll(List.of("setpriv", "--bounding-set=-all", "--inh-caps=-all"));
    }
    command.addAll(Server.javaOnThisClassPath());
    command.addAll(List.of("dev.turnout.app.Main", "compare", "--html", "made/pages/a.html"));

    Command compare = Command.run(new ProcessBuilder(command).directory(folder.toFile()));

    compare.assertExit(ExitCode.INCONCLUSIVE);
    assertThat(compare.err()).contains("may not read", "b.jsonl", "the group that owns it");
    assertThat(compare.out()).contains("b.jsonl");
    assertThat(modes())
        .containsExactlyInAnyOrder(
            "made 770", "store 770", "turnout.db 660", "pages 770", "a.html 660");
  }

  @Test
  void anOlderStoreIsMadePrivateWithItsLog() {
    try (Store running = new Store(ConfigFile.load(folder.resolve("turnout.yaml")).store())) {
      running.notes().put("orders", "any", "note");
      Command.run("chmod", "-R", "u=rwX,go=rX", folder.resolve("made").toString()).assertExit(0);

      InProcess.turnout(folder, "history").assertExit(0);

      assertThat(modes()).contains("turnout.db 640", "turnout.db-wal 640", "turnout.db-shm 640");
    }
  }

  private List<String> modes() {
    return Command.run("find", folder.resolve("made").toString(), "-printf", "%f %m\\n")
        .out()
        .lines()
        .toList();
  }
}
