package dev.turnout.comparator.report;

import dev.turnout.comparator.situation.Situation;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Map;

/**
 * The equivalence report. Its records, in snake case, are the JSON form.
 *
 * @param valuesShown whether users' values stand in it unmasked
 * @param situations by route, as at the end of the period
 */
public record Report(
    Verdict verdict,
    Instant from,
    Instant to,
    Instant generatedAt,
    ZoneId zone,
    boolean valuesShown,
    Map<String, Situation> situations,
    Map<String, RouteReport> routes) {}
