package dev.turnout.config.reload;

import dev.turnout.config.AbortLimits;
import dev.turnout.config.Config;
import dev.turnout.config.PlanConfig;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.config.parsing.ConfigValues;
import dev.turnout.config.reload.Reload.Change;
import dev.turnout.messages.Side;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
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
    Map<String, @Nullable Object> was = values(before);
    Map<String, @Nullable Object> now = values(after);
    Set<String> keys = new LinkedHashSet<>(was.keySet());
    keys.addAll(now.keySet());
    for (String key : keys) {
      String from = format(was.get(key));
      String to = format(now.get(key));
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
    mention(name, "capture", before.capture(), after.capture());
    for (Side side : Side.values()) {
      mention(name, side.label() + "'s endpoint", before.endpoint(side), after.endpoint(side));
    }
  }

  private void mention(
      @Nullable String route, String key, @Nullable Object before, @Nullable Object after) {
    if (!Objects.equals(before, after)) {
      changes.add(new Change(route, key + " changed"));
    }
  }

  private static Map<String, @Nullable Object> values(RouteConfig route) {
    Split split = route.split();
    AbortLimits abort = route.abort();
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    values.put("share", split.share());
    values.put("mirror", split.mirror());
    split.jobShares().forEach((type, share) -> values.put("job_shares." + type, share));
    values.put("jobs", split.jobs());
    values.put("pin", split.pin());
    values.put("unpin", split.unpin());
    values.put("shadow.max_depth", route.shadowMaxDepth());
    PlanConfig plan = route.plan();
    if (plan != null) {
      values.put("plan.steps", plan.steps().stream().map(PlanConfig::nameOf).toList());
      values.put("plan.hold", plan.hold());
      values.put("plan.paused", plan.paused());
    }
    values.put("abort.error_rate", abort.errorRate());
    values.put("abort.dlq_arrivals", abort.dlqArrivals());
    values.put("abort.queue_age", abort.queueAge());
    values.put("abort.row_mismatch", abort.rowMismatch());
    values.put("abort.effect_mismatch", abort.effectMismatch());
    values.put("abort.outcome_mismatch", abort.outcomeMismatch());
    abort
        .duration()
        .forEach((percentile, most) -> values.put("abort.duration.p" + percentile, most));
    values.put("abort.no_consumer", abort.noConsumer());
    values.put("abort.ratio", abort.ratio());
    values.put("abort.margin", BigDecimal.valueOf(abort.margin()));
    values.put("abort.window", abort.window());
    values.put("abort.every", abort.every());
    values.put("abort.maturity", abort.maturity());
    return values;
  }

  private static String format(@Nullable Object value) {
    if (value instanceof BigDecimal rate) {
      return rate.movePointRight(2).toPlainString() + "%";
    } else if (value instanceof Duration duration) {
      return ConfigValues.formatDuration(duration);
    } else if (value instanceof Set<?> set) {
      return set.stream().map(String::valueOf).sorted().toList().toString();
    }
    return Objects.toString(value, "unset");
  }
}
