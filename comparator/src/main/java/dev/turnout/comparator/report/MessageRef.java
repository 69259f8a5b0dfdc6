package dev.turnout.comparator.report;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The ids and time by which a user can find a message in logs and traces. */
public record MessageRef(
    @Nullable String messageId, @Nullable String traceId, String jobType, Instant at) {}
