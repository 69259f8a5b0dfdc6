package dev.turnout.app.deadletters;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.app.cli.ExitCode;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.messages.Side;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class DlqDeleteTest {
  private static LetterScene scene() throws IOException {
    return new LetterScene(ListFixture.plain(RedisServer.shared()));
  }

  @Test
  void deletesNothingUnlessConfirmed() throws IOException {
    try (LetterScene scene = scene()) {
      scene.fail(0, 2);

      Command unasked = scene.dlq("delete").assertExit(ExitCode.USAGE);
      Command dry = scene.dlq("delete", "--dry-run", "--yes", "--limit", "1").assertExit(0);

      assertThat(unasked.out()).contains("m-0", "m-1");
      assertThat(unasked.err()).contains("Nothing was deleted");
      assertThat(dry.out()).contains("m-0", "Would delete 1 message.").doesNotContain("m-1");
      assertThat(scene.listed()).containsExactly("m-0", "m-1");
      assertThat(scene.history()).isEmpty();
    }
  }

  @Test
  void sparesALetterThatArrivesWhileItAsks() throws IOException {
    try (LetterScene scene = scene()) {
      scene.fail(0, 2);
      scene.park(Side.LEGACY, "too large");
      Path folder = scene.route.turnout.folder();
      String turnout =
          Server.javaOnThisClassPath().stream()
              .collect(Collectors.joining("' '", "'", "' dev.turnout.app.Main dlq delete orders"));
      // `script` gives the command a terminal.
      ProcessBuilder typed =
          new ProcessBuilder(
                  "sh",
                  "-c",
                  "(timeout 600 sh -c 'until [ -e agreed ]; do sleep 0.1; done' && echo y) | script -qec \"$0\" /dev/null",
                  turnout)
              .directory(folder.toFile());
      try (Server command = Server.start(typed, folder.resolve("delete.log"))) {
        command.awaitThat("it asks", () -> command.log().contains("deletes 3 messages for good"));
        scene.dlq("replay", "--side", "legacy").assertExit(0);
        scene.fail(3, 5);
        Files.createFile(folder.resolve("agreed"));

        assertThat(command.awaitExit()).isEqualTo(ExitCode.FAILURE);
        assertThat(command.log()).contains("Deleted 2 messages.", "Did not find 1 message");
      }
      assertThat(scene.listed()).containsExactly("m-3", "m-4");
    }
  }

  @Test
  void deletesParkedMessagesAndLetsLaterArrivalsBeCounted() throws IOException {
    try (LetterScene scene = scene()) {
      scene.fail(0, 3);
      scene.park(Side.LEGACY, "too large");
      DeadLetterCounter counter = scene.connections.broker().deadLetterCounter(scene.dlq());
      String before = counter.since(null).cursor();

      Command delete = scene.dlq("delete", "--yes", "--json").assertExit(0);
      String after = counter.since(before).cursor();
      scene.fail(3, 4);

      assertThat(delete.json().path("deleted").asInt()).isEqualTo(4);
      assertThat(counter.since(after).count()).isOne();
      assertThat(scene.listed()).containsExactly("m-3");
      assertThat(scene.history().get(0))
          .startsWith(
              "deleted 1 parked message of the legacy side and 3 dead letters of the candidate side");
    }
  }
}
