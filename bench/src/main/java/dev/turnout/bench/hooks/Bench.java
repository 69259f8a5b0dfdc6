package dev.turnout.bench.hooks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.bench.Harness;
import dev.turnout.bench.Harness.Contender;
import dev.turnout.bench.Medians;
import dev.turnout.bench.TrialFigures;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.OutcomeServer;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.frameworks.BareHook;
import dev.turnout.worker.outcomes.OutcomeDestination;
import dev.turnout.worker.outcomes.OutcomeSink;
import dev.turnout.worker.settings.WorkerSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** What reporting an outcome adds to a job, with the router up, down or hanging. */
public final class Bench {
  private static final String DELAY = "ms/job";
  private static final int PAUSE_MILLIS = 1;

  /** Gives the average milliseconds that an attempt's report took. */
  private interface Reporter {
    double report(String outcomes, int count) throws IOException;
  }

  private Bench() {}

  public static void main(String[] arguments) {
    Harness.run(
        arguments,
        harness -> {
          for (BareHook hook : BareHook.values()) {
            measure(
                harness,
                hook.name().toLowerCase(Locale.ROOT),
                (outcomes, count) -> hook(hook, outcomes, count));
          }
          measure(harness, "java", Bench::library);
        });
  }

  private static void measure(Harness harness, String name, Reporter reporter) throws Exception {
    if (!harness.wants(name)) {
      return;
    }
    // Long enough for a hanging post to time out and be repeated.
    int count = harness.scaled(12_000);
    Medians medians =
        harness.measure(
            name,
            new Contender(
                "files", () -> delay(reporter, Scratch.folder("outcomes").toString(), count)),
            new Contender("up", () -> answering(200, reporter, count)),
            new Contender("down", () -> delay(reporter, "http://127.0.0.1:" + Ports.free(), count)),
            new Contender("hanging", () -> answering(OutcomeServer.HANG, reporter, count)));
    for (String state : List.of("up", "down", "hanging")) {
      harness.atMost(name + ", router " + state + ": " + DELAY, medians.of(state, DELAY), 1);
    }
  }

  private static TrialFigures answering(int status, Reporter reporter, int count)
      throws IOException {
    try (OutcomeServer router = new OutcomeServer()) {
      router.answer(status);
      TrialFigures figures = delay(reporter, router.url(), count);
      if (status == 200 && router.stored().size() != count) {
        throw new IllegalStateException(router.stored().size() + " of " + count + " arrived");
      }
      return figures.with("posts", router.posts().size());
    }
  }

  private static TrialFigures delay(Reporter reporter, String outcomes, int count)
      throws IOException {
    return new TrialFigures().with(DELAY, reporter.report(outcomes, count));
  }

  private static double hook(BareHook hook, String outcomes, int count) {
    return Double.parseDouble(
        Command.run(hook.attempts(outcomes, count, PAUSE_MILLIS, 20, BareHook.Then.EXIT))
            .assertExit(0)
            .out());
  }

  /** Times only the line's handover, since the library builds it wherever it goes. */
  private static double library(String outcomes, int count) throws IOException {
    long spentNanos = 0;
    try (OutcomeSink sink =
        OutcomeDestination.read(WorkerSettings.of(Map.of("outcomes", outcomes), Map.of()))
            .open("orders")) {
      for (int number = 0; number < count; number++) {
        byte[] line = "{\"message_id\":\"m%-300d\"}\n".formatted(number).getBytes(UTF_8);
        long started = System.nanoTime();
        sink.write(line);
        spentNanos += System.nanoTime() - started;
        LockSupport.parkNanos(Duration.ofMillis(PAUSE_MILLIS).toNanos());
      }
    }
    return spentNanos / 1e6 / count;
  }
}
