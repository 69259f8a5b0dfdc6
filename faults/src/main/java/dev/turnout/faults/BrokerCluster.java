package dev.turnout.faults;

import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.EnvelopeClient;
import java.time.Instant;
import java.util.random.RandomGenerator;

/** A broker of several nodes, which can do without any one. */
interface BrokerCluster extends AutoCloseable {
  /**
   * @param mend brings the node back, and returns once another could be lost
   */
  record Loss(Instant at, Runnable mend) {}

  BrokerFixture fixture();

  EnvelopeClient envelopes();

  /** Kills or freezes one node, with messages on their way. */
  Loss loseNode(RunEnvironment scene, boolean freeze, RandomGenerator dice);

  @Override
  void close();
}
