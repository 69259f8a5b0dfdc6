package dev.turnout.faults;

import dev.turnout.faults.FaultSchedule.Trouble;
import dev.turnout.faults.HistoryEvent.Origin;
import dev.turnout.faults.HistoryEvent.Side;
import dev.turnout.faults.HistoryEvent.Tally;
import dev.turnout.testkit.TestMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The waits for flow, during an outage or a rollback, and for a reclaim. Each holds at once when
 * there is nothing to wait for, so each records how much it had to go on.
 */
record RequiredWaits(RouteQueues queues, RouteTraffic traffic, ProgressWaiter progress) {
  static final int PROBES = 50;
  private static final int TRIES = 3;

  void awaitFlow(Trouble trouble, int ceiling) {
    countProbes(trouble, flow("during " + trouble, ceiling));
  }

  /** Records how long after the loss of a node new messages had arrived. */
  void awaitFailover(Trouble trouble, int ceiling, Instant lost) {
    int probes = flow("during " + trouble, ceiling);
    if (probes > 0) {
      history().add(new HistoryEvent.Rerouted(Duration.between(lost, Instant.now())));
    }
    countProbes(trouble, probes);
  }

  private void countProbes(Trouble trouble, int probes) {
    count(
        switch (trouble) {
          case SHADOW_OUT -> Tally.SHADOW_PROBES;
          case CLOCK_FORWARD, CLOCK_BACK -> Tally.CLOCK_PROBES;
          case NODE_KILLED, NODE_FROZEN -> Tally.NODE_PROBES;
          default -> Tally.STORE_PROBES;
        },
        probes);
    count(Tally.OUTAGES_WITHOUT_PROBES, probes == 0 ? 1 : 0);
  }

  /**
   * New messages arrive, apart from those that the share may give to an absent candidate.
   *
   * @return how many
   */
  int flow(String when, int ceiling) {
    int away = traffic.attends(Side.CANDIDATE) ? 0 : ceiling;
    return deliver(when, sample -> !isCovered(sample, away)).size();
  }

  /** The candidate's consumer must be there, or a reclaim would hide what it is sent. */
  void probeRollback(int fileShare) {
    List<TestMessage> probes = deliver("after a rollback", sample -> true);
    count(
        Tally.ROLLBACK_PROBES,
        probes.stream().filter(probe -> isCovered(probe, fileShare)).count());
  }

  private List<TestMessage> deliver(String when, Predicate<TestMessage> owed) {
    List<TestMessage> probes = confirmedProbes().stream().filter(owed).toList();
    List<Integer> numbers = probes.stream().map(TestMessage::number).toList();
    progress.await(
        "messages flow " + when, () -> Collections.disjoint(history().awaited(), numbers));
    return probes;
  }

  /** Nobody awaits an unconfirmed message, so it would seem to have arrived. */
  private List<TestMessage> confirmedProbes() {
    for (int i = 0; i < TRIES; i++) {
      List<TestMessage> probes = traffic.publish(queues.source, Origin.SOURCE, PROBES);
      if (history()
          .all(HistoryEvent.Unconfirmed.class)
          .noneMatch(one -> probes.contains(one.sample()))) {
        return probes;
      }
    }
    return List.of();
  }

  /**
   * The absent candidate's messages that the routers have dealt with, since a later one has reached
   * legacy. At a share of 100 there is no such sign.
   */
  Set<TestMessage> backlog(int share) {
    int passed = onLegacy().mapToInt(TestMessage::number).max().orElse(-1);
    Set<Integer> awaited = Set.copyOf(history().awaited());
    return history()
        .all(HistoryEvent.Published.class)
        .map(HistoryEvent.Published::sample)
        .filter(sample -> sample.number() < passed && awaited.contains(sample.number()))
        .filter(sample -> isCovered(sample, share))
        .collect(Collectors.toSet());
  }

  /** After a drop to 0 everything arrives, although the candidate's consumer is away. */
  void awaitReclaim(Set<TestMessage> backlog) {
    progress.await("the candidate's backlog is reclaimed", () -> history().awaited().isEmpty());
    long reclaimed = onLegacy().distinct().filter(backlog::contains).count();
    count(Tally.RECLAIMED, reclaimed);
    count(Tally.DROPS_WITHOUT_BACKLOG, reclaimed == 0 ? 1 : 0);
  }

  private Stream<TestMessage> onLegacy() {
    return history()
        .arrivals()
        .filter(arrival -> arrival.side() == Side.LEGACY && arrival.origin() == Origin.SOURCE)
        .map(RouteHistory.Arrival::sample);
  }

  private boolean isCovered(TestMessage sample, int share) {
    return sample.bucket(history().terms.salt()) < share * 100;
  }

  private void count(Tally tally, long count) {
    history().add(new HistoryEvent.Counted(tally, count));
  }

  private RouteHistory history() {
    return progress.history();
  }
}
