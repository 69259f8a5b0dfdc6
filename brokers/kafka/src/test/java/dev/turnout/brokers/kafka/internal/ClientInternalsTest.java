package dev.turnout.brokers.kafka.internal;

import static dev.turnout.brokers.kafka.KafkaTestRoute.KAFKA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.kafka.KafkaTestRoute;
import dev.turnout.testkit.Waits;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientInternalsTest {
  private static final String NOT_PUBLIC =
      ".*kafka.*\\.(internals?|requests|protocol|message|utils)\\..*|org\\.apache\\.kafka\\.clients\\.\\w+";

  @Test
  void aWorkerTakesAndBuriesAJobWithOnlyThePublicApi() throws Exception {
    assertThat(runWithout(NOT_PUBLIC, BuryOneJob.class)).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ProducerMetadata", "AbortTransactionHandler", "EndTxnResponse"})
  void aRouterSaysAtTheStartThatTheClientDiffers(String missing) throws Exception {
    runWithout("org.apache.kafka.*\\." + missing, StartRouter.class);
  }

  public static final class BuryOneJob implements Callable<Integer> {
    @Override
    public Integer call() throws Exception {
      try (KafkaTestRoute route = KafkaTestRoute.create()) {
        route.client.put("client.id", route.name);
        KAFKA.topics.create(route.dlq.name(), 1, Map.of());
        KAFKA.send(Map.of(), List.of(KafkaTestRoute.numbered(route.candidate.name(), 0)));
        Intake intake = route.intake("earliest");
        List<Claim> claims = new ArrayList<>();
        Waits.forThat("a job is claimed")
            .until(() -> claims.addAll(intake.take(1, Duration.ofMillis(20))));
        List<Settlement> burial =
            List.of(new Settlement.Bury(claims.get(0), new FailureMarks("bad", 1, Instant.now())));
        Waits.forThat("it is buried").until(() -> intake.settle(burial).isEmpty());

        Waits.forThat("the idle producer is closed")
            .until(
                () -> {
                  intake.keepAlive();
                  return Thread.getAllStackTraces().keySet().stream()
                      .noneMatch(
                          thread -> thread.getName().matches("kafka-producer.*" + route.name));
                });
        return KAFKA.topics.read(route.dlq.name()).size();
      }
    }
  }

  public static final class StartRouter implements Callable<Boolean> {
    @Override
    public Boolean call() throws Exception {
      try (KafkaTestRoute route = new KafkaTestRoute()) {
        Broker broker = route.broker();
        for (ThrowingCallable start :
            List.<ThrowingCallable>of(
                broker::check,
                () -> broker.source(route.source()),
                () -> broker.backlog(route.candidate))) {
          assertThatThrownBy(start)
              .isInstanceOfSatisfying(
                  BrokerException.class, e -> assertThat(e.needsOperator()).isTrue())
              .hasMessageContaining("another version of kafka-clients");
        }
        return true;
      }
    }
  }

  /** Loads this module afresh, unable to see the classes whose names match. */
  private static Object runWithout(String hidden, Class<? extends Callable<?>> scenario)
      throws Exception {
    ClassLoader loader =
        new ClassLoader(scenario.getClassLoader()) {
          @Override
          protected synchronized Class<?> loadClass(String name, boolean resolve)
              throws ClassNotFoundException {
            if (name.matches(hidden) && !name.startsWith(ClientInternalsTest.class.getName())) {
              throw new ClassNotFoundException(name);
            }
            if (!name.startsWith("dev.turnout.brokers.kafka.")) {
              return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
              return loaded;
            }
            try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
              byte[] bytes = in.readAllBytes();
              return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          }
        };
    return ((Callable<?>) loader.loadClass(scenario.getName()).getConstructor().newInstance())
        .call();
  }
}
