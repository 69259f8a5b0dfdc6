package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.Bin;
import dev.turnout.comparator.evidence.Bins;
import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.report.Words;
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
final class Trial {
  /** With no limit set, a pass needs this many finished messages, and a third as many on legacy. */
  static final long ENOUGH = 60;

  final RouteEvidence evidence;
  final Side side;
  final AbortLimits limits;

  private final Bins bins;
  private final boolean straysCount;
  private final Map<Set<String>, Scope> scopes = new HashMap<>();

  /** The flag makes outcomes count even for messages that the router did not send to the side. */
  Trial(RouteEvidence evidence, Side side, boolean allStrays) {
    this.evidence = evidence;
    this.side = side;
    limits = evidence.route().abort();
    bins = evidence.tally().bins();
    Bin strays = strays(side);
    straysCount =
        allStrays
            || !evidence.activity().hasLedger()
            || strays.total(Event.FINISHED)
                <= 2 * (evidence.count(side, own -> own.untracked) + strays.total(Event.ANONYMOUS));
  }

  Bin strays(Side of) {
    return bins.track(lane -> lane.side() == of && lane.stray()).whole();
  }

  /** Unrouted messages that are left out of rates. They may cause an abort, but never a pass. */
  long straysLeftOut() {
    return straysCount ? 0 : Math.round(strays(side).total(Event.FINISHED));
  }

  /** Whether a missing outcome means an unfinished message. Not if outcomes cannot be matched. */
  boolean isSilenceReal(Side of) {
    double strays = strays(of).total(Event.FINISHED);
    return strays == 0
        || strays
            < bins.track(lane -> lane.side() == of && !lane.stray()).whole().total(Event.SILENT)
                / 2;
  }

  /** The job types that {@code wanted} accepts, as one scope. */
  Scope scope(Predicate<String> wanted) {
    Set<String> types = new TreeSet<>(bins.jobTypes(side));
    types.addAll(bins.jobTypes(Side.LEGACY));
    types.addAll(evidence.baseline().jobTypes().keySet());
    types.removeIf(wanted.negate());
    return scopes.computeIfAbsent(
        types,
        added ->
            new Scope(
                side,
                null,
                bins.track(
                    lane ->
                        lane.side() == side
                            && (straysCount || !lane.stray())
                            && types.contains(lane.jobType())),
                bins.track(lane -> lane.side() == Side.LEGACY && types.contains(lane.jobType())),
                evidence.baseline().sum(types::contains),
                () -> types.size() < 2 ? List.of() : types.stream().map(this::jobType).toList(),
                limits));
  }

  Scope whole() {
    return scope(type -> true);
  }

  Scope jobType(String type) {
    Scope one = scope(type::equals);
    return new Scope(side, type, one.tested(), one.legacy(), one.earlier(), one.parts(), limits);
  }

  /** Leaves out job types with a share of their own, which would give the sides different mixes. */
  Scope evenlySplit(Predicate<String> wanted) {
    return scope(wanted.and(type -> !evidence.route().split().jobShares().containsKey(type)));
  }

  /** A scope for each job type that the side has had. A route's only type gets an unnamed one. */
  List<Scope> eachJobType(Predicate<String> wanted) {
    Set<String> all = new TreeSet<>(bins.jobTypes(side));
    boolean single = all.size() == 1 && bins.jobTypes(Side.LEGACY).stream().allMatch(all::contains);
    return all.stream()
        .filter(wanted)
        .map(type -> single ? scope(type::equals) : jobType(type))
        .toList();
  }

  /** The route as a whole, and then each job type that is not the whole route. */
  List<Scope> routeAndJobTypes(Predicate<String> wanted) {
    Scope route = evenlySplit(wanted);
    return Stream.concat(
            Stream.of(route),
            eachJobType(wanted).stream().filter(one -> one.tested() != route.tested()))
        .toList();
  }

  boolean hasOwnErrorRate(String type) {
    AbortLimits.JobLimits own = limits.jobs().get(type);
    return own != null && own.errorRate() != null;
  }

  static double rate(@Nullable BigDecimal written) {
    return written == null ? 0 : written.doubleValue();
  }

  /** A limit to suggest for the configuration file, safely above this rate. */
  static String roundedUp(double rate) {
    return Words.percentAbove(1.5 * rate);
  }
}
