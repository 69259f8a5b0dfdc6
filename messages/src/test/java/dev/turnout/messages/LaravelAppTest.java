package dev.turnout.messages;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.CurrentVersions;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The reader and the hook, on what a real Laravel application dispatches. */
class LaravelAppTest {
  private static final String NOT_RECORDED = "Turnout outcomes are not being recorded";

  private final TestDatabase database = TestDatabase.Kind.SQLITE.create();
  private final FrameworkApp app = FrameworkApp.laravel(database);

  private record Sample(String name, String path, String key, Reason obstacle) {}

  private static final List<Sample> SAMPLES =
      List.of(
          new Sample("decoy", "orderId", "a\"b\\c/1005", null),
          new Sample("mixed-values", "orderId", "1007", null),
          new Sample("model-string-key", "invoice.id", "INV-2024/0042", null),
          new Sample("model-in-array", "data.order.id", "502", null),
          new Sample("value-object", "orderId.value", "0b9f6c1e-5d2a-4c57-9a40-3f1d2e7c8b11", null),
          new Sample("value-object", "orderId", null, Reason.KEY_NOT_SCALAR),
          new Sample("same-object-twice", "orderId.orderId", "1019", null),
          new Sample("collection", "order.1.sku", "B-2", null),
          new Sample("enum", "orderId", "Gold", null),
          new Sample("string-job-big-int", "data.order_id", "9007199254740993", null),
          new Sample("listener", "data.0.orderId", "1013", null),
          new Sample("notification", "orderId", "1014", null),
          new Sample("notification", "notifiables.id.0", "77", null),
          new Sample("mailable", "orderId", "1020", null),
          new Sample("display-name", "uuid", null, Reason.KEY_MISSING),
          new Sample(
              "encrypted", "payload.displayName", "App\\Jobs\\SecretOrder", Reason.ENCRYPTED),
          new Sample("batch", "customerId", null, Reason.BATCHED),
          new Sample("unique", "orderId", "1017", Reason.UNIQUE));

  @Test
  void everyKindOfJobIsReadAndTheHookNamesItTheSame() {
    app.run(
        Stream.concat(Stream.of("demo:sample"), SAMPLES.stream().map(Sample::name))
            .toArray(String[]::new));
    List<Message> queued = queued();
    app.work("--stop-when-empty", "--sleep=0").assertExit(0);

    assertThat(queued).hasSameSizeAs(SAMPLES);
    for (int i = 0; i < SAMPLES.size(); i++) {
      Sample sample = SAMPLES.get(i);
      Job job = Readers.reader(Format.LARAVEL, sample.path()).read(queued.get(i));
      assertThat(new Sample(sample.name(), sample.path(), job.key(), job.obstacle()))
          .isEqualTo(sample);
      assertThat(job.type()).startsWith("App\\");
      assertThat(Outcomes.story(app.outcomes("orders"), job)).as(sample.name()).startsWith("1 ");
    }
  }

  @Test
  void withoutTheHookOnlyAPropertyShowsThatAJobIsUnique() {
    app.with("HOOK", "off").run("demo:sample", "unique", "unique-for");

    // Today's Laravel also names the lock in the payload's context.
    assertThat(jobs())
        .extracting(Job::obstacle)
        .containsExactly(CurrentVersions.IN_USE ? Reason.UNIQUE : null, Reason.UNIQUE);
  }

  @Test
  void eachAttemptIsOneLine() {
    app.run("demo:charge", "1:ok", "2:flaky", "3:broken", "4:release", "5:fail", "6:nested");
    List<Job> jobs = jobs();
    app.work("--stop-when-empty", "--sleep=0").assertExit(0);

    List<JsonNode> lines = app.outcomes("orders");
    assertThat(jobs)
        .extracting(job -> Outcomes.story(lines, job))
        .containsExactly(
            "1 success",
            "1 retry App\\Jobs\\GatewayTimeout, 2 success",
            "1 retry DomainException, 2 retry DomainException, 3 failed DomainException",
            "1 retry, 2 success",
            "1 failed InvalidArgumentException",
            "1 success");
    assertThat(lines).hasSize(10);
    assertThat(app.outcomeFolder("sync")).doesNotExist();
    assertThat(lines.get(5).get("db_ms").asDouble()).isPositive();
    assertThat(lines.get(5).get("memory_bytes").asLong()).isGreaterThan(1 << 20);
  }

  @Test
  void aWorkerThatDiesStillReportsItsAttempt() {
    app.run("demo:charge", "1:hang", "2:exit");
    List<Job> jobs = jobs();
    app.work("--stop-when-empty", "--timeout=1");
    app.work("--stop-when-empty").assertExit(3);

    assertThat(jobs)
        .extracting(job -> Outcomes.story(app.outcomes("orders"), job))
        .containsExactly("1 retry Timeout", "1 retry WorkerDied");
  }

  @Test
  void takesItsSettingsFromTheEnvironmentThenFromDotEnvOrItsCache() throws IOException {
    app.run("demo:charge", "1:ok", "2:ok", "3:ok", "4:ok");
    Path project = app.outcomeFolder("").resolveSibling("laravel-app");
    app.work("--once").assertExit(0);
    Files.writeString(project.resolve(".env"), "TURNOUT_VERSION=1.10\nTURNOUT_INERT=true\n");
    app.work("--once").assertExit(0);
    Files.writeString(
        project.resolve("bootstrap/app.php"),
        """
        <?php
        $app = new Illuminate\\Foundation\\Application(dirname(__DIR__));
        $app->singleton(Illuminate\\Contracts\\Console\\Kernel::class, Illuminate\\Foundation\\Console\\Kernel::class);
        return $app;
        """);
    app.run("config:cache");
    Files.delete(project.resolve(".env"));
    app.work("--once").assertExit(0);
    app.with("TURNOUT_VERSION", "2").work("--once").assertExit(0);

    assertThat(Outcomes.field(app.outcomes("orders"), "version"))
        .containsExactly("", "'1.10'", "'1.10'", "'2'");
    assertThat(Outcomes.field(app.outcomes("orders"), "live_queue"))
        .containsExactly("'orders'", "", "", "");
  }

  @Test
  void anUnwritableFolderCostsOneWarningAndNoJob() throws IOException {
    app.run("demo:charge", "1:ok", "2:ok");
    Command worker =
        app.with("TURNOUT_OUTCOMES", Outcomes.unwritable()).work("--stop-when-empty", "--sleep=0");

    assertThat(worker.assertExit(0).err()).containsOnlyOnce(NOT_RECORDED);
    assertThat(app.journal()).hasSize(2);
    assertThat(queued()).isEmpty();
    assertThat(database.column("SELECT uuid FROM failed_jobs")).isEmpty();
  }

  private List<Job> jobs() {
    return queued().stream().map(Readers.reader(Format.LARAVEL, "orderId")::read).toList();
  }

  private List<Message> queued() {
    return database.column("SELECT payload FROM jobs ORDER BY id").stream()
        .<Message>map(PlainMessage::of)
        .toList();
  }
}
