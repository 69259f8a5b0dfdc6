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

  /** This and {@link #isDrained} are called all through a run, so they must cost little. */
  boolean hasBegun(int jobs);

  boolean isDrained();
}
