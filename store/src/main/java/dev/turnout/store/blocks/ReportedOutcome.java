package dev.turnout.store.blocks;

import org.jspecify.annotations.Nullable;

/**
 * One attempt at one message, as its consumer reported it.
 *
 * @param time epoch milliseconds; when not {@code timed}, the time at which the line arrived
 * @param fingerprint equal for two readings of one line
 * @param attempt zero when not given
 * @param measures by {@link Measure} ordinal; NaN when not given
 * @param rows JSON, or empty
 * @param effects JSON, or empty
 * @param version the release of the consumer that made the attempt
 * @param changes a rewound shadow's JSON, or empty
 */
public record ReportedOutcome(
    AttemptResult result,
    long time,
    boolean timed,
    long fingerprint,
    @Nullable String messageId,
    @Nullable String jobType,
    int attempt,
    @Nullable String key,
    @Nullable String traceId,
    @Nullable String errorType,
    float[] measures,
    byte[] rows,
    byte[] effects,
    @Nullable String version,
    byte[] changes) {}
