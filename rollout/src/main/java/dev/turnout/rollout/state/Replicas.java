package dev.turnout.rollout.state;

import dev.turnout.config.Percent;
import dev.turnout.messages.Side;
import dev.turnout.router.RouteStatus;
import dev.turnout.store.Store;
import dev.turnout.store.tables.Heartbeat;
import dev.turnout.store.tables.HeartbeatTable;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The routers of one route, according to their last heartbeats in the store. */
public record Replicas(List<HeartbeatTable.StoredHeartbeat> heard) {
  /** A router that has been silent for this long is gone, and so is its lease. */
  public static final Duration SILENCE = Duration.ofSeconds(6);

  /** How long a router that is gone may still hold the share down. */
  static final Duration REMEMBER_FOR = Duration.ofMinutes(10);

  public static final Replicas NONE = new Replicas(List.of());

  public static Function<String, Replicas> read(Store store) {
    Map<String, List<HeartbeatTable.StoredHeartbeat>> all =
        store.heartbeats().within(REMEMBER_FOR).stream()
            .collect(Collectors.groupingBy(heard -> heard.beat().route()));
    return route -> new Replicas(all.getOrDefault(route, List.of()));
  }

  public List<Heartbeat> live() {
    return present(true).map(HeartbeatTable.StoredHeartbeat::beat).toList();
  }

  public boolean hasLiveSender() {
    return live().stream().anyMatch(beat -> beat.effectiveShare().signum() > 0);
  }

  /** Whether a router that sent to the candidate is silent. It may be dead, or only cut off. */
  public boolean hasSilentSender() {
    return present(false)
        .anyMatch(
            one ->
                one.silence().compareTo(SILENCE) >= 0 && one.beat().effectiveShare().signum() > 0);
  }

  /** Whether a router's candidate breaker is open. Ignored at share 0, where it cannot close. */
  public boolean isAnyBlocked() {
    return live().stream()
        .filter(beat -> beat.effectiveShare().signum() > 0)
        .anyMatch(beat -> !beat.breakers().getOrDefault(Side.CANDIDATE, "closed").equals("closed"));
  }

  public boolean includes(String router) {
    return live().stream().anyMatch(beat -> beat.router().equals(router));
  }

  /**
   * The lowest share in the files of the other routers. A router that is gone still counts if its
   * share is newer than a live router's, since that edit may not have reached every file yet.
   *
   * @param settled false just after an outage, when silence says nothing about the others
   */
  private Percent lowestBesides(String router, boolean settled) {
    List<HeartbeatTable.StoredHeartbeat> present = present(settled).toList();
    return heard.stream()
        .filter(other -> !other.beat().router().equals(router))
        .filter(
            other ->
                present.contains(other)
                    || present(true)
                        .anyMatch(one -> one.shareAge().compareTo(other.shareAge()) > 0))
        .map(other -> Percent.of(other.beat().share()))
        .reduce(Percent.ALL, Percent::min);
  }

  /**
   * The highest share that the other routers allow. A silent router, which may only be cut off, can
   * prevent a raise but does not undo a step that was made without it.
   */
  public Percent cap(String router, boolean settled, Percent step) {
    Percent doubtful = Collections.max(List.of(step, lowestBesides(router, settled)));
    return lowestBesides(router, true).min(doubtful);
  }

  public Percent lowest() {
    return lowestBesides("", true);
  }

  public boolean allPausedFor(Instant handover, boolean settled) {
    return !live().isEmpty()
        && present(settled).allMatch(one -> handover.equals(one.beat().pausedFor()));
  }

  private Stream<HeartbeatTable.StoredHeartbeat> present(boolean settled) {
    return heard.stream()
        .filter(one -> !one.beat().state().equals(RouteStatus.State.STOPPED.label()))
        .filter(one -> !settled || one.silence().compareTo(SILENCE) < 0);
  }
}
