package dev.turnout.rollout.alerts;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.common.Stopwatch;
import dev.turnout.rollout.control.RouteContext;
import dev.turnout.rollout.state.FedQueues;
import java.time.Duration;

/** Keeps the store's {@link FedQueues} current, for {@code status} and {@code finish}. */
public final class FormerCandidateWatch {
  private static final Duration EVERY = Duration.ofMinutes(1);

  private final RouteContext context;
  private final Stopwatch sinceRun = new Stopwatch();
  private boolean wasFed;

  public FormerCandidateWatch(RouteContext context) {
    this.context = context;
  }

  public boolean isDue() {
    return context.controller().holdsLease() && (!sinceRun.isUnder(EVERY) || isFed() != wasFed);
  }

  private boolean isFed() {
    QueueRef candidate = context.route().topology().candidate();
    return candidate != null && context.controller().view().state().owesReclaimOf(candidate);
  }

  public void run() {
    sinceRun.start();
    wasFed = isFed();
    Topology topology = context.route().topology();
    FedQueues before = context.repository().fedQueues(topology.route());
    FedQueues now =
        (wasFed ? before.with(requireNonNull(topology.candidate())) : before)
            .measured(topology, context.broker());
    if (!now.equals(before)) {
      context.repository().saveFedQueues(topology.route(), now);
    }
  }
}
