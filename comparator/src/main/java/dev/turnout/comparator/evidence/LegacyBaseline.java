package dev.turnout.comparator.evidence;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.turnout.common.Json;
import dev.turnout.common.LoggedRoute;
import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.bins.BinSequence;
import dev.turnout.comparator.evidence.bins.Bins;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Legacy's figures from earlier steps. Checks use them when legacy has too little traffic, as at
 * share 100, and to recognise keys that would fail on either side.
 *
 * @param jobTypes the sum of legacy's bins, by job type
 * @param proneKeys the failure rate of keys that fail much more often than the rest, by their hash
 * @param failureSpikes legacy's failure spikes by job type, which {@code jobTypes} leaves out
 */
public record LegacyBaseline(
    Map<String, Bin> jobTypes,
    Map<Long, Double> proneKeys,
    Map<String, FailureSpikes> failureSpikes) {
  public static final LegacyBaseline NONE = new LegacyBaseline(Map.of(), Map.of(), Map.of());

  private static final Logger LOG = LoggerFactory.getLogger(LegacyBaseline.class);
  private static final String IN_FORCE = "baseline";
  private static final String NEXT = "next baseline";
  private static final int MOST_KEYS = 2000;

  /** Earlier steps weigh at most as much as the latest step, or as this many messages if more. */
  private static final double LEAST_WEIGHT = 5000;

  /** The stored form. {@code step} is the start of the last step that went into it. */
  private record Stored(
      long step,
      Map<String, Map<String, double[]>> jobTypes,
      Map<Long, Double> proneKeys,
      @JsonProperty("badSpells") @Nullable Map<String, FailureSpikes> failureSpikes) {}

  /** The baseline that the route's latest step is judged with. */
  public static LegacyBaseline inForce(Store store, String route) {
    return read(store, route, IN_FORCE).map(LegacyBaseline::of).orElse(NONE);
  }

  /** Puts in force the baseline that earlier steps saved, if that is still due, and returns it. */
  public static LegacyBaseline forStep(Store store, String route, Instant step) {
    Optional<Stored> next =
        read(store, route, NEXT).filter(note -> note.step() != step.toEpochMilli());
    next.ifPresent(note -> store.notes().put(route, IN_FORCE, Json.write(note)));
    return next.map(LegacyBaseline::of).orElseGet(() -> inForce(store, route));
  }

  /** Saves this baseline for the steps that follow {@code step}. */
  public void saveForNextStep(Store store, String route, Instant step) {
    Map<String, Map<String, double[]>> types = new TreeMap<>();
    jobTypes.forEach((type, bin) -> types.put(type, bin.byName()));
    Stored next = new Stored(step.toEpochMilli(), types, proneKeys, failureSpikes);
    store.notes().put(route, NEXT, Json.write(next));
  }

  /** Adds legacy's figures from a later step. A key whose rate is zero has recovered. */
  public LegacyBaseline withStep(Bins bins, long width, Map<Long, Double> keys) {
    Map<String, FailureSpikes> spikes = new TreeMap<>(failureSpikes);
    Map<String, Bin> types = new HashMap<>(jobTypes);
    BinSequence route = bins.sequence(slice -> slice.side() == Side.LEGACY);
    List<FailureSpikes.Spike> outages = outages(route, width);
    double calmPart =
        sumOutside(route, outages).total(BinCounter.FINISHED)
            / Math.max(1, route.whole().total(BinCounter.FINISHED));
    for (String type : bins.jobTypes(Side.LEGACY)) {
      BinSequence sequence =
          bins.sequence(slice -> slice.side() == Side.LEGACY && slice.jobType().equals(type));
      List<FailureSpikes.Spike> own = outages(sequence, width);
      spikes.put(
          type,
          spikes
              .getOrDefault(type, FailureSpikes.NONE)
              .and(own, route.start(route.size() - 1) - route.start(0) + width));
      Bin usual = sumOutside(sequence, own);
      Bin calm = sumOutside(sequence, Stream.concat(own.stream(), outages.stream()).toList());
      // A job type that runs mostly during the route's spikes causes them, as a batch may.
      Bin later =
          2 * calm.total(BinCounter.FINISHED) > calmPart * usual.total(BinCounter.FINISHED)
              ? calm
              : usual;
      Bin earlier = jobTypes.getOrDefault(type, new Bin());
      double weight = Math.max(LEAST_WEIGHT, later.total(BinCounter.FINISHED));
      types.put(
          type,
          later.add(
              earlier, Math.min(1, weight / Math.max(1, earlier.total(BinCounter.FINISHED)))));
    }
    Map<Long, Double> prone = new LinkedHashMap<>(keys);
    proneKeys.forEach(prone::putIfAbsent);
    return new LegacyBaseline(
        types,
        prone.entrySet().stream()
            .filter(key -> key.getValue() > 0)
            .limit(MOST_KEYS)
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)),
        spikes);
  }

  private static Bin sumOutside(BinSequence sequence, List<FailureSpikes.Spike> runs) {
    Bin sum = new Bin();
    IntStream.range(0, sequence.size())
        .filter(i -> runs.stream().noneMatch(run -> run.contains(sequence.start(i))))
        .forEach(i -> sum.add(sequence.bin(i), 1));
    return sum;
  }

  /** The bins that failed far more than most, which must not count towards the usual rate. */
  private static List<FailureSpikes.Spike> outages(BinSequence sequence, long width) {
    return FailureSpikes.above(FailureCount.usualRate(sequence), sequence, width);
  }

  public Bin sum(Predicate<String> wanted) {
    Bin sum = new Bin();
    jobTypes.entrySet().stream()
        .filter(type -> wanted.test(type.getKey()))
        .forEach(type -> sum.add(type.getValue(), 1));
    return sum;
  }

  private static LegacyBaseline of(Stored note) {
    Map<String, Bin> types = new HashMap<>();
    note.jobTypes().forEach((type, counts) -> types.put(type, Bin.of(counts)));
    return new LegacyBaseline(
        types, note.proneKeys(), requireNonNullElse(note.failureSpikes(), Map.of()));
  }

  private static Optional<Stored> read(Store store, String route, String name) {
    Optional<String> text = store.notes().get(route, name);
    Optional<Stored> stored = text.flatMap(json -> Json.read(json, Stored.class));
    if (text.isPresent() && stored.isEmpty()) {
      LOG.warn(
          "Route {}: the stored figures of legacy are damaged, and are left out.",
          new LoggedRoute(route));
    }
    return stored;
  }
}
