package dev.turnout.messages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The reader and the hook, on what a real Symfony application sends. */
class SymfonyAppTest {
  private final TestDatabase database = TestDatabase.Kind.SQLITE.create();
  private final FrameworkApp app =
      FrameworkApp.symfony(database).with("MESSENGER_DSN", "doctrine://default");

  @ParameterizedTest
  @ValueSource(strings = {"php", "json"})
  void eachAttemptIsOneLineUnderTheIdThatTheReaderFinds(String serializer) throws IOException {
    FrameworkApp both = app.with("SERIALIZER", serializer);
    both.run("demo:charge", "1:ok", "2:flaky", "3:broken", "4:fail");
    both.run("demo:sample", "inherited-private", "big-int");
    List<Job> jobs = queued();
    both.work("async", "--limit=2").assertExit(0);
    Job retried = queued().get(4);
    both.work("async", "--limit=7", "--sleep=0.05").assertExit(0);

    assertThat(jobs)
        .extracting(Job::key)
        .containsExactly("1", "2", "3", "4", "2003", "9007199254740993");
    assertThat(retried)
        .isEqualTo(new Job("App\\Message\\ChargeOrder", jobs.get(1).id(), 2, "2", null));
    assertThat(jobs)
        .extracting(job -> Outcomes.story(app.outcomes("async"), job))
        .containsExactly(
            "1 success",
            "1 retry App\\GatewayTimeout, 2 success",
            "1 retry DomainException, 2 retry DomainException, 3 failed DomainException",
            "1 failed Symfony\\Component\\Messenger\\Exception\\UnrecoverableMessageHandlingException",
            "1 success",
            "1 success");
  }

  @Test
  void producersAndWorkersMayGetTheHookInEitherOrder() throws IOException {
    FrameworkApp unhooked = app.with("HOOK", "off");
    app.run("demo:charge", "1:ok");
    unhooked.work("async", "--limit=1").assertExit(0);
    unhooked.run("demo:charge", "2:flaky");
    String row = database.column("SELECT id FROM messenger_messages").get(0);
    assertThat(queued().get(0).id()).isNull();
    app.work("async", "--limit=2", "--sleep=0.05").assertExit(0);

    assertThat(app.journal()).extracting(run -> run.get("order").asInt()).containsExactly(1, 2, 2);
    assertThat(app.outcomes("async"))
        .extracting(line -> line.get("message_id").asText())
        .containsExactly(row, row);
  }

  @Test
  void theApplicationsOwnSerializerContextStillApplies() throws IOException {
    app.with("SERIALIZER", "json").run("demo:sample", "own-context");

    assertThat(database.column("SELECT body FROM messenger_messages"))
        .containsExactly("{\"orderId\":2008}");
    assertThat(queued().get(0).id()).hasSize(32);
  }

  @Test
  void namesItsVersionUnlessThatIsBlank() {
    app.run("demo:charge", "1:ok", "2:ok");
    app.with("TURNOUT_VERSION", "0").work("async", "--limit=1").assertExit(0);
    app.with("TURNOUT_VERSION", " ").work("async", "--limit=1").assertExit(0);

    assertThat(Outcomes.field(app.outcomes("async"), "version")).containsExactly("'0'", "");
  }

  @Test
  void anUnwritableFolderCostsOneWarningAndNoMessage() throws IOException {
    app.run("demo:charge", "1:ok", "2:ok");
    Command worker = app.with("TURNOUT_OUTCOMES", Outcomes.unwritable()).work("async", "--limit=2");

    assertThat(worker.assertExit(0).err()).containsOnlyOnce("outcomes are not being recorded");
    assertThat(app.journal()).hasSize(2);
    assertThat(queued()).isEmpty();
  }

  private List<Job> queued() throws IOException {
    List<Job> jobs = new ArrayList<>();
    for (List<String> row :
        database.query("SELECT body, headers FROM messenger_messages ORDER BY id")) {
      Map<String, String> headers =
          new ObjectMapper()
              .readValue(row.get(1).replaceFirst("^\\[]$", "{}"), new TypeReference<>() {});
      Message message = new PlainMessage(row.get(0).getBytes(UTF_8), headers, Map.of());
      jobs.add(Readers.reader(Format.SYMFONY, "orderId").read(message));
    }
    return jobs;
  }
}
