package dev.turnout.rollout.commands;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.situation.RouteFacts;
import dev.turnout.comparator.situation.Situation;
import dev.turnout.config.RouteConfig;
import dev.turnout.rollout.state.Latch;
import dev.turnout.store.Store;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the file and the store say about the routes. Null means unknown, or that there is none.
 *
 * @param problem why the store could not be read
 */
public record Status(Instant at, Map<String, Route> routes, @Nullable String problem) {
  /** The key of the source among a route's queues, beside the sides' labels. */
  public static final String SOURCE = "source";

  /**
   * @param share as in the file, like {@code mirror}
   * @param effectiveShare the most that any running router gives the candidate
   * @param reason why the effective share is what it is
   * @param freeze an abort that was not rolled back
   * @param stepSince when messages began to be split as they are now, or the version on trial began
   * @param verdict inconclusive too when the guard has not judged this step lately
   * @param versions the last that each side reported, by the side's label
   * @param warning that work waits in the source, or that legacy has no consumer, so that a
   *     rollback would not happen or not help
   * @param routed messages per side since the store was created
   * @param reasons the same, by why they went where they did
   */
  public record Route(
      BigDecimal share,
      @Nullable BigDecimal effectiveShare,
      String reason,
      BigDecimal mirror,
      @Nullable BigDecimal effectiveMirror,
      @Nullable Boolean latched,
      @Nullable Latch latch,
      @Nullable Latch freeze,
      @Nullable Instant stepSince,
      @Nullable Progress plan,
      Verdict verdict,
      Map<String, String> versions,
      @Nullable Instant judgedAt,
      List<Check> checks,
      @Nullable String warning,
      @Nullable Reclaim reclaim,
      List<Router> routers,
      @Nullable Map<String, Long> routed,
      Map<String, Long> reasons,
      Map<String, Long> skippedCopies,
      @Nullable Long parked,
      Map<String, Queue> queues,
      @JsonIgnore RouteFacts facts) {
    @JsonProperty
    public Situation situation() {
      return Situation.of(facts);
    }
  }

  /**
   * @param step the current one's name, or {@link #ROLLED_BACK}
   * @param next null at the last step
   * @param expectedAt an estimate; null when waiting alone will not make the step due
   */
  public record Progress(
      List<String> steps,
      String step,
      @Nullable String next,
      List<String> waitsFor,
      @Nullable Instant expectedAt,
      @Nullable Check promotion) {
    public static final String ROLLED_BACK = "rolled back";
  }

  /**
   * @param moved by the lease holder, since the share dropped
   * @param waiting ready or delayed in the candidate's queue
   * @param held by the candidate's consumers, and never taken from them
   */
  public record Reclaim(
      long moved, @Nullable Long waiting, @Nullable Long held, @Nullable String problem) {
    /** The progress after that many more have moved. Any movement clears the problem. */
    public Reclaim after(long more) {
      return more == 0
          ? this
          : new Reclaim(
              moved + more, waiting == null ? null : Math.max(0, waiting - more), held, null);
    }

    public String words() {
      return "%s moved to legacy, %s waiting, %s held by consumers%s"
          .formatted(
              ReportText.number(moved),
              ReportText.number(waiting),
              ReportText.number(held),
              problem == null ? "" : "; " + problem);
    }
  }

  /**
   * @param share in that router's file
   * @param breakers closed, open or half_open, by side
   */
  public record Router(
      String id,
      String state,
      @Nullable String problem,
      BigDecimal share,
      BigDecimal effectiveShare,
      Map<String, String> breakers) {
    /** The breakers that are not closed, in words; empty when all are. */
    public String tripped() {
      return breakers.entrySet().stream()
          .filter(breaker -> !breaker.getValue().equals("closed"))
          .map(breaker -> breaker.getKey() + " " + breaker.getValue())
          .collect(Collectors.joining(", "));
    }
  }

  public record Queue(String name, @Nullable Long ready, @Nullable Long ageSeconds) {
    public String words() {
      return (ready == null ? "depth unknown" : ReportText.number(ready) + " waiting")
          + (ageSeconds == null || ageSeconds == 0
              ? ""
              : ", the oldest for " + ReportText.duration(Duration.ofSeconds(ageSeconds)));
    }
  }

  /** Messages a second by side, between two readings of {@link Route#routed}. */
  public static Map<String, Double> rates(
      Map<String, Long> before, Map<String, Long> after, Duration between) {
    Map<String, Double> rates = new LinkedHashMap<>();
    after.forEach(
        (side, count) ->
            rates.put(side, (count - before.getOrDefault(side, 0L)) * 1000.0 / between.toMillis()));
    return rates;
  }

  /** Needs no broker, and does not fail when the store does. */
  public static Status of(List<RouteConfig> routes, Store store) {
    return of(routes, store, new Observer() {});
  }

  public static Status of(List<RouteConfig> routes, Store store, Observer observer) {
    return StatusReader.read(routes, store, observer);
  }

  /** The status without a file: no plan, and the routers' own shares. Fails if the store does. */
  public static Status ofRouters(List<String> routes, Store store) {
    return StatusReader.readRouters(routes, store);
  }
}
