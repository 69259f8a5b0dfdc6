package dev.turnout.config;

import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.Topology;
import dev.turnout.capture.CaptureConfig;
import dev.turnout.connections.Url;
import dev.turnout.messages.JobLayout;
import dev.turnout.messages.Side;
import java.util.List;
import java.util.Map;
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
