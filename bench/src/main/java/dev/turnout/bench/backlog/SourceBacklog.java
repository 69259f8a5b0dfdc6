package dev.turnout.bench.backlog;

import dev.turnout.testkit.BrokerFixture;
import java.util.List;

/** A source full of jobs on a real server, and what it takes to watch them leave. */
public interface SourceBacklog {
  String SOURCE = "orders";
  String LEGACY = "orders.legacy";
  String CANDIDATE = "orders.candidate";

  BrokerFixture fixture();

  /** Empties every queue. */
  void reset();

  void add(List<String> bodies);

  /** The arguments of {@code forward.php}. */
  List<String> forwarder();

  /**
   * How many of that many jobs have left. It is called all through a run, so it must cost little.
   */
  long moved(int jobs);
}
