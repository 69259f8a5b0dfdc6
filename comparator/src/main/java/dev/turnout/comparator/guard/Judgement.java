package dev.turnout.comparator.guard;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Side;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The guard's verdict on a step so far.
 *
 * @param side the one that the verdict is about: the candidate above share 0, otherwise the shadow
 * @param versions the version that was judged, by the label of each side that names one
 * @param checks the worst first
 * @param blamesCandidate whether an abort is the candidate's, by its own checks or its shadow's
 * @param proven whether the promotion check has passed; the verdict does not depend on it
 * @param provenIn an estimate of how much longer that takes; null when there is none
 * @param legacyAlive whether legacy has a consumer, a draining queue or a recent outcome
 * @param promotion the promotion check, with what it has seen and what it needs
 */
public record Judgement(
    Instant at,
    Side side,
    Map<String, String> versions,
    Verdict verdict,
    List<Check> checks,
    boolean blamesCandidate,
    boolean proven,
    @Nullable Duration provenIn,
    boolean legacyAlive,
    Check promotion) {

  /** A stored judgement may have no versions. */
  public Judgement {
    versions = requireNonNullElse(versions, Map.of());
  }
}
