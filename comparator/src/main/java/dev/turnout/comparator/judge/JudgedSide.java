package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.bins.Bins;
import dev.turnout.comparator.judge.stats.JobTypeScope;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.config.AbortLimits;
import dev.turnout.messages.Side;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The side that a check judges, with its evidence and legacy's to compare it with. */
public final class JudgedSide {
  /** With no limit set, a pass needs this many finished messages, and a third as many on legacy. */
  public static final long ENOUGH = 60;

  public final RouteEvidence evidence;
  public final Side side;
  public final AbortLimits limits;

  private final Bins bins;
  private final boolean countsUnrouted;
  private final Map<Set<String>, JobTypeScope> scopes = new HashMap<>();

  /** The flag makes outcomes count even for messages that the router did not send to the side. */
  JudgedSide(RouteEvidence evidence, Side side, boolean allUnrouted) {
    this.evidence = evidence;
    this.side = side;
    limits = evidence.route().abort();
    bins = evidence.bins();
    Bin unrouted = unrouted(side);
    countsUnrouted =
        allUnrouted
            || !evidence.activity().hasLedger()
            || unrouted.total(BinCounter.FINISHED)
                <= 2
                    * (evidence.count(side, own -> own.untracked)
                        + unrouted.total(BinCounter.ANONYMOUS));
  }

  Bin unrouted(Side of) {
    return bins.sequence(slice -> slice.side() == of && slice.unrouted()).whole();
  }

  /** Unrouted messages that are left out of rates. They may cause an abort, but never a pass. */
  public long unroutedLeftOut() {
    return countsUnrouted ? 0 : Math.round(unrouted(side).total(BinCounter.FINISHED));
  }

  /** Whether a missing outcome means an unfinished message. Not if outcomes cannot be matched. */
  public boolean isSilenceReal(Side of) {
    double unrouted = unrouted(of).total(BinCounter.FINISHED);
    return unrouted == 0 || unrouted < bins.routed(of).whole().total(BinCounter.SILENT) / 2;
  }

  /** The job types that {@code wanted} accepts, as one scope. */
  JobTypeScope scope(Predicate<String> wanted) {
    Set<String> types = new TreeSet<>(bins.jobTypes(side));
    types.addAll(bins.jobTypes(Side.LEGACY));
    types.addAll(evidence.baseline().jobTypes().keySet());
    types.removeIf(wanted.negate());
    return scopes.computeIfAbsent(
        types,
        added ->
            new JobTypeScope(
                side,
                null,
                bins.sequence(
                    slice ->
                        slice.side() == side
                            && (countsUnrouted || !slice.unrouted())
                            && types.contains(slice.jobType())),
                bins.sequence(
                    slice -> slice.side() == Side.LEGACY && types.contains(slice.jobType())),
                evidence.baseline().sum(types::contains),
                () -> types.size() < 2 ? List.of() : types.stream().map(this::jobType).toList(),
                limits));
  }

  public JobTypeScope whole() {
    return scope(type -> true);
  }

  public JobTypeScope jobType(String type) {
    JobTypeScope one = scope(type::equals);
    return new JobTypeScope(
        side, type, one.tested(), one.legacy(), one.earlier(), one.parts(), limits);
  }

  /** Leaves out job types with a share of their own, which would give the sides different mixes. */
  JobTypeScope evenlySplit(Predicate<String> wanted) {
    return scope(wanted.and(type -> !evidence.route().split().jobShares().containsKey(type)));
  }

  /** A scope for each job type that the side has had. A route's only type gets an unnamed one. */
  public List<JobTypeScope> eachJobType(Predicate<String> wanted) {
    Set<String> all = new TreeSet<>(bins.jobTypes(side));
    boolean single = all.size() == 1 && bins.jobTypes(Side.LEGACY).stream().allMatch(all::contains);
    return all.stream()
        .filter(wanted)
        .map(type -> single ? scope(type::equals) : jobType(type))
        .toList();
  }

  /** The route as a whole, and then each job type that is not the whole route. */
  public List<JobTypeScope> routeAndJobTypes(Predicate<String> wanted) {
    JobTypeScope route = evenlySplit(wanted);
    return Stream.concat(
            Stream.of(route),
            eachJobType(wanted).stream().filter(one -> one.tested() != route.tested()))
        .toList();
  }

  public boolean hasOwnErrorRate(String type) {
    AbortLimits.JobLimits own = limits.jobs().get(type);
    return own != null && own.errorRate() != null;
  }

  public static double rate(@Nullable BigDecimal written) {
    return written == null ? 0 : written.doubleValue();
  }

  /** A limit to suggest for the configuration file, safely above this rate. */
  public static String roundedUp(double rate) {
    return ReportText.percentAbove(1.5 * rate);
  }
}
