package dev.turnout.worker;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an outcome line says that its attempt did. */
class ReportingTest {
  private static final String JOB = "{'id':'a'}";
  private final Desk desk = new Desk();

  record Charge(int cents, String idempotencyKey) {}

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFailedAttemptReportsOnlyWhatOutlastsItsRollback(boolean shadow) throws IOException {
    Charges.in(Kind.SQLITE, shadow ? desk.shadow() : desk);
    desk.set("attempts", 2)
        .add(JOB)
        .run(
            (payload, job) -> {
              job.insert("charges", Map.of("id", "a"));
              job.effect("charge", new Charge(5, "k"), () -> {});
              job.transactionalEffect("job", Map.of(), () -> {});
              if (job.attempt() == 1) {
                throw new IOException("the connection broke");
              }
            });

    String charge = "{'cents':5,'idempotency_key':'k','type':'charge'}";
    assertThat(field("effects"))
        .containsExactly("[" + charge + "]", "[" + charge + ",{'type':'job'}]");
    assertThat(field("rows")).containsExactly("", "{'charges':[{'id':'a'}]}");
  }

  @Test
  void anActionThatThrowsAndASkippedDuplicateReportNothing() throws IOException {
    Charges.in(Kind.SQLITE, desk);
    desk.set("attempts", 2)
        .set("key", "id")
        .add(JOB)
        .add(JOB)
        .run(
            (payload, job) ->
                job.effect(
                    "email",
                    Map.of(),
                    () -> {
                      if (job.attempt() == 1) {
                        throw new IOException("refused");
                      }
                    }));

    assertThat(desk.endings()).containsExactly("java.io.IOException", "success", "duplicate");
    assertThat(field("effects")).containsExactly("", "[{'type':'email'}]", "");
    assertThat(field("attempt_nonce")).doesNotHaveDuplicates();
  }

  @Test
  void anAttemptThatTimesOutReportsWhatItHadDone() throws IOException {
    desk.add(JOB)
        .run(
            desk.worker()
                .handle(
                    "*",
                    JsonNode.class,
                    Duration.ofSeconds(2),
                    (payload, job) -> {
                      job.effect("email", Map.of(), () -> {});
                      new CountDownLatch(1).await();
                    }));

    assertThat(desk.endings()).containsExactly("Timeout");
    assertThat(field("effects")).containsExactly("[{'type':'email'}]");
  }

  @Test
  void aLiveJobIsCountedWithoutValuesThatALineCannotHold() throws IOException {
    desk.add(JOB)
        .run(
            (payload, job) -> {
              job.effect("call", "neither a map nor a record", () -> {});
              for (int i = 0; i < 100; i++) {
                job.report("files", Map.of("content", "x".repeat(100_000)));
              }
            });

    assertThat(desk.endings()).containsExactly("success");
    assertThat(field("effects")).containsExactly("[{'type':'call'}]");
    assertThat(desk.lines().get(0).at("/rows/files")).hasSize(100);
    assertThat(desk.lines().get(0).toString()).hasSizeLessThan(4 << 20);
  }

  @Test
  void namesItsVersionUnlessThatIsBlank() throws IOException {
    desk.set("version", " 1.10 ").add(JOB).run((payload, job) -> {});
    desk.set("version", " ").add(JOB).run((payload, job) -> {});

    assertThat(field("version")).containsExactly("'1.10'", "");
  }

  /** Of each line, with single quotes for double ones; empty where it is absent. */
  private List<String> field(String name) throws IOException {
    return desk.lines().stream()
        .map(line -> line.path(name).toString().replace('"', '\''))
        .toList();
  }
}
