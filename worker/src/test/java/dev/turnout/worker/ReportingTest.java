package dev.turnout.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an outcome line says that its attempt did. */
class ReportingTest {
  private static final String JOB = "{'id':'a'}";
  private static final String CHARGE = "[{'type':'charge'}]";
  private final InMemoryWorker harness = new InMemoryWorker();

  record Charge(int cents, String idempotencyKey) {}

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFailedAttemptReportsOnlyWhatOutlastsItsRollback(boolean shadow) throws IOException {
    Charges.in(Kind.SQLITE, shadow ? harness.shadow() : harness);
    harness
        .set("attempts", 2)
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
  void aCallThatTimedOutCountsBesideItsRetryAndASkippedDuplicateReportsNothing()
      throws IOException {
    Charges.in(Kind.SQLITE, harness);
    harness
        .set("attempts", 2)
        .set("key", "id")
        .add(JOB)
        .add(JOB)
        .run(
            (payload, job) ->
                job.effect(
                    "charge",
                    Map.of(),
                    () -> {
                      if (job.attempt() == 1) {
                        throw new SocketTimeoutException();
                      }
                    }));

    assertThat(harness.endings())
        .containsExactly("java.net.SocketTimeoutException", "success", "duplicate");
    assertThat(field("effects")).containsExactly(CHARGE, CHARGE, "");
    assertThat(field("attempt_nonce")).doesNotHaveDuplicates();
  }

  /** What a handler does about the exception of an effect's action. */
  enum Reaction {
    THROWS_IT,
    FAILS_FOR_GOOD,
    RETRIES_LATER,
    GOES_ON,
    CALLS_AGAIN
  }

  static Stream<Arguments> failedCalls() {
    Set<Reaction> always = EnumSet.allOf(Reaction.class);
    return Stream.of(
        arguments(new TimeoutException(), always),
        arguments(new IllegalStateException(new SocketException("Connection reset")), always),
        arguments(new PermanentFailure("gave up", new HttpTimeoutException("")), always),
        arguments(
            new IllegalStateException("402"), Set.of(Reaction.THROWS_IT, Reaction.CALLS_AGAIN)),
        arguments(new PermanentFailure("declined"), Set.of()),
        arguments(new RetryLater("429", Duration.ZERO), Set.of()),
        arguments(new IOException(new ConnectException()), Set.of()),
        arguments(new HttpConnectTimeoutException(""), Set.of()));
  }

  @ParameterizedTest
  @MethodSource("failedCalls")
  void anActionThatThrowsIsReportedUnlessItsCallWasRefused(Exception error, Set<Reaction> reported)
      throws IOException {
    for (Reaction reaction : Reaction.values()) {
      harness.add("{'id':'" + reaction + "'}");
    }
    harness.run(
        (payload, job) -> {
          try {
            job.effect(
                "charge",
                Map.of(),
                () -> {
                  throw error;
                });
          } catch (Exception e) {
            switch (Reaction.valueOf(payload.get("id").asText())) {
              case THROWS_IT -> throw e;
              case FAILS_FOR_GOOD -> throw new PermanentFailure("declined");
              case RETRIES_LATER -> throw new RetryLater("busy", Duration.ZERO);
              case CALLS_AGAIN -> job.effect("charge", Map.of(), () -> {});
              case GOES_ON -> {}
            }
          }
        });

    assertThat(harness.lines()).hasSize(Reaction.values().length);
    for (JsonNode line : harness.lines()) {
      Reaction reaction = Reaction.valueOf(line.get("message_id").asText());
      assertThat(line.path("effects").size())
          .as(reaction.name())
          .isEqualTo(
              (reported.contains(reaction) ? 1 : 0) + (reaction == Reaction.CALLS_AGAIN ? 1 : 0));
    }
  }

  @Test
  void aCallThatAnOpenBreakerStopsIsNotReported() throws IOException {
    Dependency bank = new Dependency("bank", Duration.ofSeconds(30), 1, Duration.ofDays(1));
    JobContext.Action broken =
        () -> {
          throw new EOFException();
        };
    harness
        .set("attempts", 3)
        .add(JOB)
        .run(
            (payload, job) -> {
              if (job.attempt() <= 2) {
                job.effect("charge", Map.of(), () -> bank.run(broken));
              }
            });

    assertThat(harness.endings())
        .containsExactly("java.io.EOFException", Unavailable.class.getName(), "success");
    assertThat(field("effects")).containsExactly(CHARGE, "", "");
  }

  @Test
  void anAttemptThatTimesOutReportsWhatItHadBegun() throws IOException {
    harness
        .add(JOB)
        .run(
            harness
                .worker()
                .handle(
                    "*",
                    JsonNode.class,
                    Duration.ofSeconds(2),
                    (payload, job) -> {
                      job.effect("email", Map.of(), () -> {});
                      job.effect("charge", Map.of(), new CountDownLatch(1)::await);
                    }));

    assertThat(harness.endings()).containsExactly("Timeout");
    assertThat(field("effects")).containsExactly("[{'type':'email'},{'type':'charge'}]");
  }

  @Test
  void aLiveJobIsCountedWithoutValuesThatALineCannotHold() throws IOException {
    harness
        .add(JOB)
        .run(
            (payload, job) -> {
              job.effect("call", "neither a map nor a record", () -> {});
              for (int i = 0; i < 100; i++) {
                job.report("files", Map.of("content", "x".repeat(100_000)));
              }
            });

    assertThat(harness.endings()).containsExactly("success");
    assertThat(field("effects")).containsExactly("[{'type':'call'}]");
    assertThat(harness.lines().get(0).at("/rows/files")).hasSize(100);
    assertThat(harness.lines().get(0).toString()).hasSizeLessThan(4 << 20);
  }

  @Test
  void namesItsVersionUnlessThatIsBlank() throws IOException {
    harness.set("version", " 1.10 ").add(JOB).run((payload, job) -> {});
    harness.set("version", " ").add(JOB).run((payload, job) -> {});

    assertThat(field("version")).containsExactly("'1.10'", "");
  }

  /** Of each line, with single quotes for double ones; empty where it is absent. */
  private List<String> field(String name) throws IOException {
    return harness.lines().stream()
        .map(line -> line.path(name).toString().replace('"', '\''))
        .toList();
  }
}
