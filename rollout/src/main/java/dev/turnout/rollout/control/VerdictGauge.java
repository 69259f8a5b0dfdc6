package dev.turnout.rollout.control;

import dev.turnout.comparator.report.Verdict;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A route's {@code turnout_verdict}. It has a series for every verdict, since the Grafana panel
 * adds them up, or none while there is no verdict, since that panel shows zeros as "inconclusive".
 */
final class VerdictGauge {
  private final MultiGauge gauge;
  private volatile @Nullable Verdict shown;

  VerdictGauge(String route, MeterRegistry meters) {
    gauge =
        MultiGauge.builder("turnout.verdict")
            .description("1 while the route has this verdict here")
            .tag("route", route)
            .register(meters);
  }

  void show(@Nullable Verdict verdict) {
    if (verdict != shown) {
      shown = verdict;
      gauge.register(
          verdict == null
              ? List.of()
              : Stream.of(Verdict.values()).<MultiGauge.Row<?>>map(this::series).toList());
    }
  }

  private MultiGauge.Row<?> series(Verdict verdict) {
    return MultiGauge.Row.of(Tags.of("verdict", verdict.label()), () -> shown == verdict ? 1 : 0);
  }
}
