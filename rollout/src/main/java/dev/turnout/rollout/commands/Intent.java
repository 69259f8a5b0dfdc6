package dev.turnout.rollout.commands;

import dev.turnout.brokers.QueueRef;
import dev.turnout.config.AbortLimits;
import dev.turnout.config.Percent;
import dev.turnout.config.PlanConfig;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.messages.Side;
import dev.turnout.rollout.state.Replicas;
import dev.turnout.rollout.state.RolloutState;
import dev.turnout.rollout.state.TargetSplit;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a route is meant to do, from its file or else from its routers' heartbeats. */
record Intent(
    String name,
    Percent share,
    Percent mirror,
    TargetSplit target,
    @Nullable PlanConfig plan,
    Duration every,
    Map<Side, String> queues,
    @Nullable RouteConfig file) {

  static Intent of(RouteConfig route, RolloutState state, Replicas replicas) {
    Split file = route.split();
    Map<Side, String> queues = new EnumMap<>(Side.class);
    for (Side side : Side.values()) {
      QueueRef queue = route.topology().queue(side);
      if (queue != null) {
        queues.put(side, queue.name());
      }
    }
    TargetSplit target = TargetSplit.of(route, state, file.share().min(replicas.lowest()));
    return new Intent(
        route.name(),
        file.share(),
        file.mirror(),
        target,
        route.plan(),
        route.abort().every(),
        queues,
        route);
  }

  static Intent ofRouters(String name, RolloutState state, Replicas replicas) {
    Map<Side, String> queues = new EnumMap<>(Side.class);
    replicas
        .live()
        .forEach(beat -> beat.breakers().keySet().forEach(side -> queues.put(side, "(its queue)")));
    TargetSplit target =
        new TargetSplit(
                state.share().min(replicas.lowest()), state.mirror(), "as the routers have it")
            .under(state.latch());
    return new Intent(
        name,
        replicas.lowest(),
        state.mirror(),
        target,
        null,
        AbortLimits.DEFAULT.every(),
        queues,
        null);
  }
}
