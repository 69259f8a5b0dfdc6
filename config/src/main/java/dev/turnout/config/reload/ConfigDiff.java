package dev.turnout.config.reload;

import dev.turnout.config.AbortLimits;
import dev.turnout.config.Config;
import dev.turnout.config.PlanConfig;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.config.parsing.ConfigValues;
import dev.turnout.config.reload.Reload.Change;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Describes how two configurations differ, in the settings that a reload may change. */
final class ConfigDiff {

  private final List<Change> changes = new ArrayList<>();

  private ConfigDiff() {}

  static List<Change> between(Config before, Config after) {
    ConfigDiff found = new ConfigDiff();
    found.mention(null, "reports", before.reports(), after.reports());
    found.mention(null, "retention", before.retention(), after.retention());
    after.routes().forEach((name, route) -> found.route(before.routes().get(name), route));
    return List.copyOf(found.changes);
  }

  private void route(@Nullable RouteConfig before, RouteConfig after) {
    String name = after.name();
    if (before == null) {
      Split split = after.split();
      changes.add(
          new Change(name, "added at share " + split.share() + ", mirror " + split.mirror()));
      return;
    }
    Map<String, String> was = values(before);
    Map<String, String> now = values(after);
    Set<String> keys = new LinkedHashSet<>(was.keySet());
    keys.addAll(now.keySet());
    for (String key : keys) {
      String from = was.getOrDefault(key, "unset");
      String to = now.getOrDefault(key, "unset");
      if (!from.equals(to)) {
        changes.add(new Change(name, key + " " + from + " -> " + to));
      }
    }
    mention(name, "abort.jobs", before.abort().jobs(), after.abort().jobs());
    mention(name, "abort.invariants", before.abort().invariants(), after.abort().invariants());
    mention(name, "alerts", before.alerts(), after.alerts());
    mention(name, "job_types", before.jobTypes(), after.jobTypes());
    mention(name, "rows", before.rows(), after.rows());
    mention(name, "effects", before.effects(), after.effects());
  }

  private void mention(@Nullable String route, String key, Object before, Object after) {
    if (!before.equals(after)) {
      changes.add(new Change(route, key + " changed"));
    }
  }

  private static Map<String, String> values(RouteConfig route) {
    Split split = route.split();
    AbortLimits abort = route.abort();
    Map<String, String> values = new LinkedHashMap<>();
    BiConsumer<String, @Nullable Object> put =
        (key, value) -> {
          if (value != null) {
            values.put(key, format(value));
          }
        };
    put.accept("share", split.share());
    put.accept("mirror", split.mirror());
    split.jobShares().forEach((type, share) -> put.accept("job_shares." + type, share));
    put.accept("jobs", split.jobs());
    put.accept("pin", split.pin());
    put.accept("unpin", split.unpin());
    put.accept("shadow.max_depth", route.shadowMaxDepth());
    PlanConfig plan = route.plan();
    if (plan != null) {
      put.accept("plan.steps", plan.steps().stream().map(PlanConfig::nameOf).toList());
      put.accept("plan.hold", plan.hold());
      put.accept("plan.paused", plan.paused());
    }
    put.accept("abort.error_rate", abort.errorRate());
    put.accept("abort.dlq_arrivals", abort.dlqArrivals());
    put.accept("abort.queue_age", abort.queueAge());
    put.accept("abort.row_mismatch", abort.rowMismatch());
    put.accept("abort.effect_mismatch", abort.effectMismatch());
    put.accept("abort.outcome_mismatch", abort.outcomeMismatch());
    abort
        .duration()
        .forEach((percentile, most) -> put.accept("abort.duration.p" + percentile, most));
    put.accept("abort.no_consumer", abort.noConsumer());
    put.accept("abort.ratio", abort.ratio());
    put.accept("abort.margin", BigDecimal.valueOf(abort.margin()));
    put.accept("abort.window", abort.window());
    put.accept("abort.every", abort.every());
    put.accept("abort.maturity", abort.maturity());
    return values;
  }

  private static String format(Object value) {
    if (value instanceof BigDecimal rate) {
      return rate.movePointRight(2).toPlainString() + "%";
    } else if (value instanceof Duration duration) {
      return ConfigValues.formatDuration(duration);
    } else if (value instanceof Set<?> set) {
      return set.stream().map(String::valueOf).sorted().toList().toString();
    }
    return value.toString();
  }
}
