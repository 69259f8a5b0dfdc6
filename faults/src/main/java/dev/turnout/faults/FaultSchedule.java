package dev.turnout.faults;

import dev.turnout.testkit.TestBroker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * All that a seed decides about a run. The timing of threads and servers is not among it.
 *
 * @param postgres whether the store is PostgreSQL, and not SQLite
 */
record FaultSchedule(
    long seed,
    Deployment deployment,
    String layout,
    boolean ordered,
    int replicas,
    boolean postgres,
    int share,
    int mirror,
    Evidence evidence,
    List<Episode> episodes) {
  private static final int EPISODES = 3;

  /** Whose outcomes the routers get. The shadow has no consumer, and never reports. */
  enum Evidence {
    NONE,
    LEGACY_ONLY,
    /** Legacy's, and enough of the candidate's for a pass before the first episode. */
    FIRST_STEP,
    ALL
  }

  /** Lasts for a whole episode. */
  enum Trouble {
    NONE,
    BROKER_RESTART,
    CONNECTIONS_CUT,
    CONNECTIONS_DELAYED,
    CONNECTIONS_SILENT,
    LEGACY_OUT,
    CANDIDATE_OUT,
    SHADOW_OUT,
    STORE_STOPPED,
    STORE_SILENT,
    STORE_LOCKED,
    STORE_FULL,
    /** For one router alone. */
    STORE_CUT_OFF,
    STORE_FAILOVER,
    /** To a standby that has missed the episode. */
    STORE_FAILOVER_LAGGING,
    /** At the episode's end, while the routers restart. */
    STORE_LOST,
    FILE_HALF_WRITTEN,
    CLOCK_FORWARD,
    CLOCK_BACK,
    NODE_KILLED,
    NODE_FROZEN;

    boolean losesNode() {
      return this == NODE_KILLED || this == NODE_FROZEN;
    }

    boolean failsOver() {
      return this == STORE_FAILOVER || this == STORE_FAILOVER_LAGGING;
    }

    /** Whether the store forgets what the episode wrote to it. */
    boolean forgets() {
      return this == STORE_LOST || this == STORE_FAILOVER_LAGGING;
    }
  }

  /** Hits one process in the middle of the trouble. */
  enum Blow {
    NONE,
    KILL,
    /**
     * Between a send's confirm and the settling of its source. With a drop, that is in the reclaim.
     */
    KILL_UNSETTLED,
    KILL_REPLAY,
    PAUSE
  }

  /**
   * A trouble, a blow within it, and a change of share within both.
   *
   * @param share the new one, or the old one for no change
   * @param rollback whether a drop to 0 is a rollback, and not an edit of the file
   * @param dice for the smaller choices, such as which replica is hit
   */
  record Episode(
      Trouble trouble, Blow blow, int share, boolean rollback, Duration length, long dice) {
    @Override
    public String toString() {
      return "%s, %s, %s for %d ms"
          .formatted(trouble, blow, rollback ? "rollback" : "share " + share, length.toMillis());
    }
  }

  static FaultSchedule of(long seed, Deployment deployment) {
    TestBroker broker = deployment.broker;
    boolean cluster = deployment.isCluster();
    RandomGenerator random = new SplittableRandom(seed);
    String layout = pick(random, deployment.layouts());
    boolean ordered =
        switch (layout) {
          case "topics", "fifo" -> true;
          case "standard", "sorted-set" -> false;
          default -> random.nextInt(4) == 0;
        };
    int replicas = random.nextInt(3) == 0 ? 3 : 1;
    boolean postgres = replicas > 1 || random.nextBoolean();
    int mirror = pick(random, List.of(0, 30, 100));
    int first = someShare(random);
    int share = first;
    // The candidate's consumer leaves before anything that can start a reclaim, and stays away.
    boolean attended = true;
    List<Episode> episodes = new ArrayList<>();
    while (episodes.size() < EPISODES) {
      Trouble trouble =
          cluster && (episodes.isEmpty() || random.nextBoolean())
              ? pick(random, List.of(Trouble.NODE_KILLED, Trouble.NODE_FROZEN))
              : pick(random, List.of(Trouble.values()));
      Blow blow =
          pick(
              random,
              List.of(
                  Blow.NONE,
                  Blow.NONE,
                  Blow.KILL,
                  Blow.KILL,
                  Blow.KILL_UNSETTLED,
                  Blow.KILL_UNSETTLED,
                  Blow.KILL_UNSETTLED,
                  Blow.PAUSE,
                  Blow.PAUSE,
                  Blow.KILL_REPLAY));
      int next = pick(random, List.of(share, 0, someShare(random), someShare(random)));
      if ((trouble.forgets() || trouble == Trouble.STORE_CUT_OFF) && random.nextBoolean()) {
        next = 0;
      }
      // Without a rollback, a store that has lost the step does not know that a reclaim is owed.
      boolean rollback = next == 0 && share > 0 && (trouble.forgets() || random.nextInt(4) > 0);
      boolean possible =
          switch (trouble) {
            case BROKER_RESTART -> !cluster && broker != TestBroker.SQS;
            case CONNECTIONS_CUT, CONNECTIONS_DELAYED, CONNECTIONS_SILENT ->
                !cluster && broker != TestBroker.SQLITE;
            case LEGACY_OUT -> !cluster && attended;
            case CANDIDATE_OUT -> !cluster && attended && share > 0;
            case SHADOW_OUT -> !cluster && mirror > 0;
            case STORE_STOPPED, STORE_SILENT -> postgres;
            case STORE_CUT_OFF -> replicas > 1;
            case STORE_FAILOVER, STORE_FAILOVER_LAGGING ->
                postgres && episodes.stream().noneMatch(earlier -> earlier.trouble().failsOver());
            case NODE_KILLED, NODE_FROZEN -> cluster;
            default -> true;
          };
      boolean replayable =
          trouble == Trouble.NONE
              || trouble == Trouble.CONNECTIONS_DELAYED
              || trouble == Trouble.CANDIDATE_OUT;
      // With no consumer, such a lowering times out, which is a documented break of the order.
      boolean breaksOrder = ordered && !attended && next > 0 && next < share;
      boolean strikable =
          switch (blow) {
            case KILL_REPLAY -> replayable;
            case KILL_UNSETTLED -> !cluster;
            default -> true;
          };
      if (possible && strikable && !breaksOrder) {
        // A pause may outlast a lease, which is 6 s.
        int longest = blow == Blow.PAUSE || random.nextInt(4) == 0 ? 9000 : 2500;
        episodes.add(
            new Episode(
                trouble,
                blow,
                next,
                rollback,
                Duration.ofMillis(random.nextInt(300, longest)),
                random.nextLong()));
        attended &= next > 0 && (ordered || trouble != Trouble.FILE_HALF_WRITTEN);
        share = next;
      }
    }
    // From a stream of its own, which no change to the episodes can shift.
    Evidence evidence = pick(new SplittableRandom(~seed), List.of(Evidence.values()));
    return new FaultSchedule(
        seed, deployment, layout, ordered, replicas, postgres, first, mirror, evidence, episodes);
  }

  TestBroker broker() {
    return deployment.broker;
  }

  boolean has(Trouble trouble) {
    return episodes.stream().anyMatch(episode -> episode.trouble() == trouble);
  }

  private static int someShare(RandomGenerator random) {
    return pick(random, List.of(10, 25, 50, 75, 100));
  }

  static <T> T pick(RandomGenerator random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  String title() {
    return "seed %d, %s %s%s, %s on %s, outcomes %s"
        .formatted(
            seed,
            deployment,
            layout,
            ordered ? ", ordered" : "",
            replicas == 1 ? "1 router" : replicas + " routers",
            postgres ? "PostgreSQL" : "SQLite",
            evidence);
  }
}
