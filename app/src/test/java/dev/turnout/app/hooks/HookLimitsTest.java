package dev.turnout.app.hooks;

import static dev.turnout.testkit.frameworks.BareHook.Then.EXIT;
import static dev.turnout.testkit.frameworks.BareHook.Then.IDLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Command;
import dev.turnout.testkit.OutcomeServer;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.frameworks.BareHook;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What bounds a hook's memory, waiting and files. */
class HookLimitsTest {
  private final OutcomeServer router = new OutcomeServer();

  @AfterEach
  void stop() {
    router.close();
  }

  @ParameterizedTest
  @CsvSource({"PHP, 4", "PYTHON, 16", "RUBY, 16"})
  void aFullBufferKeepsItsOldestLinesForTheRoutersReturn(BareHook hook, int megabytes) {
    router.answer(503);
    try (Server worker =
        Server.start(
            hook.attempts(router.url(), megabytes + 1, 0, 1_000_000, IDLE),
            Scratch.folder("hook").resolve("log"))) {
      worker.awaitThat("a line is dropped", () -> worker.log().contains("lines are dropped"));
      router.answer(200);
      worker.awaitThat("the rest arrive", () -> router.stored().size() >= megabytes);
    }

    assertThat(router.stored().stream().map(line -> line.get("message_id").asText()))
        .containsExactlyElementsOf(IntStream.range(0, megabytes).mapToObj(n -> "m" + n).toList());
  }

  @ParameterizedTest
  @EnumSource
  void aHangingRouterStopsNeitherJobsNorTheExit(BareHook hook) {
    router.answer(OutcomeServer.HANG);

    Command worker = Command.run(hook.attempts(router.url(), 100, 0, 0, EXIT)).assertExit(0);

    assertThat(worker.err()).containsOnlyOnce("has not confirmed the last lines");
  }

  @ParameterizedTest
  @EnumSource
  void aWrongUrlCostsOneWarningThatDoesNotShowIt(BareHook hook) {
    String url = router.url().replace("//", "//app:hunter2@");

    Command worker = Command.run(hook.attempts(url, 3, 0, 0, EXIT)).assertExit(0);

    assertThat(worker.err()).containsOnlyOnce("TURNOUT_OUTCOMES must be").doesNotContain("hunter2");
  }

  @ParameterizedTest
  @EnumSource
  void deletesOnlyItsOwnDailyFilesAfterTheTimeThatIsSet(BareHook hook) throws IOException {
    Path root = Scratch.folder("outcomes");
    Path folder = Files.createDirectory(root.resolve("orders"));
    LocalDate today = LocalDate.now(ZoneOffset.UTC);
    Path old = Scratch.write(folder.resolve(today.minusDays(31) + ".jsonl"), "");
    Path recent = Scratch.write(folder.resolve(today.minusDays(29) + ".jsonl"), "");
    Path foreign = Scratch.write(folder.resolve("2001-01-01.notes.jsonl"), "");

    assertThat(keeping("1 month", hook, root).err()).contains("deletes no old outcome files");
    assertThat(old).exists();
    keeping("", hook, root);
    assertThat(old).doesNotExist();
    assertThat(recent).exists();
    keeping("7d", hook, root);
    assertThat(recent).doesNotExist();
    assertThat(foreign).exists();
  }

  @ParameterizedTest
  @EnumSource
  void onlyTheOwnerAndGroupMayUseItsFilesAndFolders(BareHook hook) throws IOException {
    Path made = Scratch.folder("outcomes").resolve("log");
    ProcessBuilder process = hook.attempts(made.resolve("turnout"), 1, 0, 0, EXIT);
    process.command(
        Stream.concat(
                Stream.of("sh", "-c", "umask 0; exec \"$@\"", "sh"), process.command().stream())
            .toList());

    Command.run(process).assertExit(0);

    assertThat(Command.run("find", made.toString(), "-printf", "%m ").out())
        .isEqualTo("770 770 770 660 ");
  }

  private static Command keeping(String time, BareHook hook, Path root) {
    ProcessBuilder process = hook.attempts(root, 1, 0, 0, EXIT);
    process.environment().put("TURNOUT_KEEP_OUTCOMES", time);
    return Command.run(process).assertExit(0);
  }
}
