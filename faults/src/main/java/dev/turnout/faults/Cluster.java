package dev.turnout.faults;

import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.Envelopes;
import java.time.Instant;
import java.util.random.RandomGenerator;

/** A broker of several nodes, which can do without any one. */
interface Cluster extends AutoCloseable {
  /**
   * @param mend brings the node back, and returns once another could be lost
   */
  record Loss(Instant at, Runnable mend) {}

  BrokerFixture fixture();

  Envelopes envelopes();

  /** Kills or freezes one node, with messages on their way. */
  Loss loseNode(Scene scene, boolean freeze, RandomGenerator dice);

  @Override
  void close();
}
