package dev.turnout.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.testkit.BrokerContract;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Waits;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Adds what each kind of broker promises of the place where it keeps a rollback. */
public abstract class LatchContract extends BrokerContract {
  private static final String LONGEST = "z.9".repeat(12).substring(0, LatchSlot.MOST_CHARACTERS);

  @Test
  void keepsALatchForEveryClientAndFromEveryConsumer() {
    try (TestRoute route = new TestRoute(broker())) {
      RouteConfig config =
          ConfigFile.load(route.configure(50, 0).file()).routes().get(TestRoute.NAME);
      QueueRef candidate = config.topology().candidate();
      try (Broker one = config.broker().open();
          Broker other = config.broker().open()) {
        LatchSlot writer = one.latch(candidate);
        LatchSlot reader = other.latch(candidate);
        writer.check();
        assertThat(reader.read()).isNull();

        writer.write(LONGEST);
        writer.check();
        assertThat(other.latch(candidate).read()).isEqualTo(LONGEST);
        assertThat(other.latch(config.topology().legacy()).read()).isNull();
        assertThat(other.probe(candidate).total()).isZero();

        assertWritesBesideAReader(writer, reader);
        reader.write("last");
        assertThat(writer.read()).isEqualTo("last");
      }
    }
  }

  private static void assertWritesBesideAReader(LatchSlot writer, LatchSlot reader) {
    AtomicBoolean written = new AtomicBoolean();
    CompletableFuture<Void> reading =
        CompletableFuture.runAsync(
            () ->
                Waits.forThat("all is written")
                    .until(
                        () -> {
                          reader.read();
                          return written.get();
                        }),
            work -> new Thread(work).start());
    try {
      for (int round = 0; round < 5; round++) {
        writer.write("held." + round);
        assertThat(writer.read()).isEqualTo("held." + round);
      }
    } finally {
      written.set(true);
    }
    reading.join();
    assertThat(reader.read()).isEqualTo("held.4");
  }
}
