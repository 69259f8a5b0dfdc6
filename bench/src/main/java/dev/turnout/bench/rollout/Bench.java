package dev.turnout.bench.rollout;

import dev.turnout.bench.Harness;
import dev.turnout.bench.Harness.Contender;
import dev.turnout.bench.Medians;
import dev.turnout.bench.TrialFigures;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.tables.PostgresServer;
import java.util.function.Function;

/** Times rollbacks, reclaim and the replay of dead letters through the command, on Redis lists. */
public final class Bench {
  private static final String TURNOUT = "Turnout";

  private Bench() {}

  public static void main(String[] arguments) {
    Harness.run(
        arguments,
        harness -> {
          try (RedisServer redis = new RedisServer("--appendonly", "no")) {
            if (harness.wants("rollback")) {
              try (PostgresServer postgres = new PostgresServer(true)) {
                Medians medians =
                    measure(
                        harness,
                        "Rollback on three replicas",
                        redis,
                        trial -> trial.rollback(postgres.newDatabase()));
                harness.atMost(
                    "From typing `rollback` to no candidate traffic, s",
                    medians.highest(TURNOUT, RollbackTrial.FROM_START),
                    2);
              }
            }
            if (harness.wants("abort")) {
              Medians medians =
                  measure(harness, "Abort", redis, trial -> trial.abort(harness.scaled(10_000)));
              harness.atMost(
                  "From the first failure until the backlog moves, s",
                  medians.highest(TURNOUT, RollbackTrial.UNTIL_MOVING),
                  2.0 * RollbackTrial.GUARD_SECONDS);
            }
            if (harness.wants("reclaim")) {
              measure(harness, "Reclaim", redis, trial -> trial.reclaim(harness.scaled(300_000)));
            }
            if (harness.wants("replay")) {
              measure(harness, "dlq replay", redis, trial -> trial.replay(harness.scaled(100_000)));
            }
          }
        });
  }

  private static Medians measure(
      Harness harness, String title, RedisServer redis, Function<RollbackTrial, TrialFigures> work)
      throws Exception {
    return harness.measure(
        title,
        new Contender(
            TURNOUT,
            () -> {
              try (RollbackTrial trial = new RollbackTrial(redis)) {
                return work.apply(trial);
              }
            }));
  }
}
