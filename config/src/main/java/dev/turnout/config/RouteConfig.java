package dev.turnout.config;

import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.Topology;
import dev.turnout.capture.CaptureConfig;
import dev.turnout.connections.Url;
import dev.turnout.messages.Job;
import dev.turnout.messages.JobLayout;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One source queue and the sides that it feeds.
 *
 * @param sides the sides that the file names; always has legacy
 * @param jobTypes the new consumer's name for a job type, by the name in the message
 */
public record RouteConfig(
    String name,
    Url url,
    BrokerSettings broker,
    Topology topology,
    Map<Side, SideConfig> sides,
    JobLayout layout,
    Split split,
    boolean ordered,
    int shadowMaxDepth,
    Map<String, String> jobTypes,
    AbortLimits abort,
    @Nullable PlanConfig plan,
    AlertsConfig alerts,
    List<RowsConfig> rows,
    EffectsConfig effects,
    @Nullable CaptureConfig capture) {

  /** Whether the router must keep each key's order, because the broker does not. */
  public boolean ordersByItself() {
    return ordered && !broker.capabilities().keepsKeyOrder();
  }

  /** Null unless the side has a {@code url}. */
  public @Nullable EndpointConfig endpoint(Side side) {
    return sides.getOrDefault(side, SideConfig.NO_EVIDENCE).endpoint();
  }

  /** Null unless the route has a {@code hash} section. */
  public @Nullable HashConfig hash() {
    return effects.hash();
  }

  /** A message's key as the ledger and the outcomes hold it. */
  public String storedKey(String key) {
    HashConfig hash = hash();
    return hash != null && hash.routeKey() ? HashConfig.hashOfKey(hash.keys(), key) : key;
  }

  /** Every form in which they may hold it: plain, or hashed under any key of {@code hash.key}. */
  public Set<String> storedKeys(String key) {
    return Stream.concat(
            Stream.of(key),
            Stream.ofNullable(hash())
                .flatMap(hash -> hash.keys().each().stream())
                .map(keys -> HashConfig.hashOfKey(keys, key)))
        .collect(Collectors.toSet());
  }

  /** A ledger entry with its {@link #storedKey}. */
  public RoutedMessage stored(RoutedMessage routed) {
    Job job = routed.job();
    String key = job.key() == null ? null : storedKey(job.key());
    return Objects.equals(key, job.key())
        ? routed
        : new RoutedMessage(
            new Job(job.type(), job.id(), job.attempt(), key, job.obstacle()),
            routed.side(),
            routed.reason(),
            routed.destinationId(),
            routed.originalId(),
            routed.copiesCandidate());
  }

  public RouteConfig withSplit(Split other) {
    return new RouteConfig(
        name,
        url,
        broker,
        topology,
        sides,
        layout,
        other,
        ordered,
        shadowMaxDepth,
        jobTypes,
        abort,
        plan,
        alerts,
        rows,
        effects,
        capture);
  }
}
