package dev.turnout.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.connections.ConfigException;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.OutcomeServer;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Waits;
import dev.turnout.worker.outcomes.OutcomeDestination;
import dev.turnout.worker.outcomes.OutcomeSink;
import dev.turnout.worker.settings.WorkerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutcomeDestinationTest {
  private final OutcomeServer router = new OutcomeServer();
  private final InMemoryWorker harness = new InMemoryWorker().set("outcomes", router.url());

  @AfterEach
  void stop() {
    router.close();
  }

  @Test
  void aWorkerPostsInBatchesAndSendsTheRestWhenItStops() {
    IntStream.range(0, 200).forEach(id -> harness.add("{'id':'m" + id + "'}"));

    harness.set("outcomes_token", "secret\n").run((payload, job) -> {});

    assertThat(router.stored()).hasSize(200).doesNotHaveDuplicates();
    assertThat(router.posts())
        .hasSizeLessThan(100)
        .allSatisfy(
            post -> {
              assertThat(post.target()).isEqualTo("/api/outcomes?queue=orders");
              assertThat(post.authorization()).isEqualTo("Bearer secret");
            });
  }

  @Test
  void otherUsersMayNotUseItsFilesOrFolders() throws IOException {
    Path made = Scratch.folder("outcomes").resolve("logs");
    try (OutcomeSink sink = open(made.resolve("turnout").toString())) {
      sink.write(line(1, 0));
    }

    assertThat(Command.run("find", made.toString(), "-printf", "%m ").out()).matches("(..0 ){4}");
  }

  @Test
  void aHangingRouterStopsNeitherJobsNorTheWorkersExit() {
    router.answer(OutcomeServer.HANG);

    harness.add("{'id':'a'}").add("{'id':'b'}").run((payload, job) -> {});

    assertThat(harness.endings()).containsExactly("success", "success");
  }

  @Test
  void anOutageKeepsTheOldestLinesThatFitAndSendsThemUnchanged() throws IOException {
    router.answer(503);
    try (OutcomeSink sink = open(router.url() + "/api/routes/orders/legacy/outcomes")) {
      IntStream.range(0, 20).forEach(number -> sink.write(line(number, 1_000_000)));
      Waits.forThat("a post fails").until(() -> !router.posts().isEmpty());
      router.answer(200);
      Waits.forThat("the buffer is sent").until(() -> router.stored().size() == 16);
      sink.write(line(99, 0));
    }

    assertThat(router.stored().stream().map(line -> line.get("n").asInt()))
        .containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 99);
    assertThat(router.posts().get(0).target())
        .isEqualTo("/api/routes/orders/legacy/outcomes?queue=a%26b");
  }

  @Test
  void linesThatTheRouterRefusesDoNotHoldUpLaterOnes() throws IOException {
    router.answer(422);
    try (OutcomeSink sink = open(router.url())) {
      sink.write(line(1, 0));
      Waits.forThat("it is refused").until(() -> !router.posts().isEmpty());
      router.answer(200);
      sink.write(line(2, 0));
      Waits.forThat("the next is stored").until(() -> !router.stored().isEmpty());
    }

    assertThat(router.stored()).extracting(line -> line.get("n").asInt()).containsExactly(2);
  }

  @ParameterizedTest
  @CsvSource({
    "outcomes, htp://hunter2",
    "outcomes, http://app:hunter2@turnout",
    "outcomes_token, hunter2é",
    "keep_outcomes, 1h"
  })
  void aSettingThatCannotWorkIsRefusedAtTheStartWithoutItsValue(String name, String value) {
    assertThatThrownBy(() -> harness.set(name, value).run((payload, job) -> {}))
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith(name + " (")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void deletesOnlyItsOwnDailyFilesAfterThirtyDays() throws IOException {
    LocalDate today = LocalDate.now(ZoneOffset.UTC);
    Path folder = Files.createDirectory(harness.folder.resolve("orders"));
    Path old = Scratch.write(folder.resolve(today.minusDays(31) + ".jsonl"), "");
    List<Path> kept =
        List.of(
            Scratch.write(folder.resolve(today.minusDays(29) + ".jsonl"), ""),
            Scratch.write(folder.resolve("2001-01-01.notes.jsonl"), ""));

    harness.set("outcomes", harness.folder).add("{'id':'a'}").run((payload, job) -> {});

    assertThat(old).doesNotExist();
    assertThat(kept).allMatch(Files::exists);
  }

  private static OutcomeSink open(String url) {
    return OutcomeDestination.read(WorkerSettings.of(Map.of("outcomes", url), Map.of()))
        .open("a&b");
  }

  private static byte[] line(int number, int padding) {
    return ("{\"n\":" + number + " ".repeat(padding) + "}\n").getBytes(UTF_8);
  }
}
