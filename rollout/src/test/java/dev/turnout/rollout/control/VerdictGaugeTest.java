package dev.turnout.rollout.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.report.Verdict;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class VerdictGaugeTest {
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();

  @Test
  void hasAllSeriesWhileThereIsAVerdictAndNoneOtherwise() {
    VerdictGauge gauge = new VerdictGauge("orders", meters);
    gauge.show(null);
    assertThat(series()).isEmpty();

    gauge.show(Verdict.PASS);
    assertThat(series()).isEqualTo(Map.of("pass", 1.0, "abort", 0.0, "inconclusive", 0.0));
    gauge.show(Verdict.ABORT);
    assertThat(series()).isEqualTo(Map.of("pass", 0.0, "abort", 1.0, "inconclusive", 0.0));

    gauge.show(null);
    assertThat(series()).isEmpty();
    gauge.show(Verdict.INCONCLUSIVE);
    assertThat(series()).isEqualTo(Map.of("pass", 0.0, "abort", 0.0, "inconclusive", 1.0));
  }

  private Map<String, Double> series() {
    return meters.find("turnout.verdict").tag("route", "orders").gauges().stream()
        .collect(Collectors.toMap(gauge -> gauge.getId().getTag("verdict"), Gauge::value));
  }
}
