package dev.turnout.bench;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/**
 * One benchmark's options, cases and targets. A benchmark is a class {@code
 * dev.turnout.bench.NAME.Bench} whose {@code main} calls {@link #run}.
 */
public final class Harness {
  private static final int MISSED = 1;
  private static final int BAD_USAGE = 2;
  private static final int FAILED = 4;

  @Option(names = "--runs", description = "Runs of each contender; the median counts. Default: 3")
  private int runs = 3;

  @Option(names = "--only", split = ",", paramLabel = "CASE", description = "Only these cases")
  private List<String> only = new ArrayList<>();

  @Option(names = "--scale", description = "Multiplies the amount of work. Default: 1")
  private double scale = 1;

  private final Set<String> cases = new LinkedHashSet<>();
  private final List<List<String>> targets = new ArrayList<>();
  private boolean missed;

  /** A benchmark's body. */
  public interface Benchmark {
    void run(Harness harness) throws Exception;
  }

  /** One thing to measure. Each call of the trial starts afresh. */
  public record Contender(String name, Callable<TrialFigures> trial) {}

  private Harness() {}

  /** Runs the benchmark, prints its targets and ends the JVM, with 1 if one was missed. */
  public static void run(String[] arguments, Benchmark benchmark) {
    System.exit(rehearse(benchmark, arguments));
  }

  static int rehearse(Benchmark benchmark, String... arguments) {
    return new Harness().exitCode(arguments, benchmark);
  }

  private int exitCode(String[] arguments, Benchmark benchmark) {
    CommandLine parser = new CommandLine(this).setCommandName("bench/run NAME...");
    try {
      parser.parseArgs(arguments);
      if (runs < 1 || scale <= 0) {
        throw new CommandLine.ParameterException(parser, "--runs and --scale must be positive");
      }
      benchmark.run(this);
    } catch (CommandLine.ParameterException e) {
      System.err.println(e.getMessage());
      parser.usage(System.err);
      return BAD_USAGE;
    } catch (Exception | AssertionError e) {
      LoggerFactory.getLogger(Harness.class).error("The benchmark failed", e);
      return FAILED;
    }
    if (!targets.isEmpty()) {
      Table.print(List.of("Target", "Measured", "Wanted", ""), targets);
    }
    if (!cases.containsAll(only)) {
      System.err.println("--only names an unknown case; choose from " + String.join(", ", cases));
      return BAD_USAGE;
    }
    return missed ? MISSED : 0;
  }

  /** Declares a case, and says whether to run it. */
  public boolean wants(String name) {
    cases.add(name);
    return only.isEmpty() || only.contains(name);
  }

  /** An amount of work, after {@code --scale}. */
  public int scaled(int amount) {
    return Math.max(1, (int) Math.round(amount * scale));
  }

  /** Runs the contenders in turn, so that drift hits all alike, and prints their medians. */
  public Medians measure(String title, Contender... contenders) throws Exception {
    Medians medians = new Medians();
    for (int run = 1; run <= runs; run++) {
      for (Contender contender : contenders) {
        TrialFigures reading = contender.trial().call();
        System.err.printf(
            "%s, run %d of %d, %s: %s%n", title, run, runs, contender.name(), reading);
        medians.add(contender.name(), reading);
      }
    }
    medians.print(title);
    return medians;
  }

  public void atLeast(String what, double measured, double target) {
    target(what, measured, ">= " + Table.number(target), measured >= target);
  }

  public void atMost(String what, double measured, double target) {
    target(what, measured, "<= " + Table.number(target), measured <= target);
  }

  private void target(String what, double measured, String wanted, boolean met) {
    boolean counts = met && Double.isFinite(measured);
    targets.add(List.of(what, Table.number(measured), wanted, counts ? "met" : "MISSED"));
    missed |= !counts;
  }
}
