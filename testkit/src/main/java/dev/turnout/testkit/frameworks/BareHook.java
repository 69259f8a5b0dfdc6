package dev.turnout.testkit.frameworks;

import dev.turnout.testkit.Scratch;
import java.util.stream.Stream;

/** A hook with no broker, which reports empty attempts m0, m1 and so on, on the queue "orders". */
public enum BareHook {
  PHP("php", "attempts.php"),
  PYTHON("/usr/bin/python3", "attempts.py"),
  RUBY("ruby", "attempts.rb");

  /** What the process does after its last attempt. */
  public enum Then {
    EXIT,
    IDLE
  }

  private final String program;
  private final String script;

  BareHook(String program, String script) {
    this.program = program;
    this.script = script;
  }

  /** The process prints the milliseconds that the hook took for an attempt, on average. */
  public ProcessBuilder attempts(
      Object outcomes, int count, int pauseMillis, int effectBytes, Then then) {
    Object file = Scratch.checkout().resolve("testkit/apps/attempts").resolve(script);
    ProcessBuilder process =
        new ProcessBuilder(
            Stream.of(program, file, count, pauseMillis, effectBytes, then)
                .map(Object::toString)
                .toList());
    process.environment().put("TURNOUT_OUTCOMES", outcomes.toString());
    process.environment().put("PYTHONDONTWRITEBYTECODE", "1");
    return process;
  }
}
