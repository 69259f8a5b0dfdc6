package dev.turnout.brokers.deadletters;

import dev.turnout.messages.Message;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A message in a dead-letter queue or failure table. Null means that nothing recorded it.
 *
 * @param id unique in that queue or table, and the same the next time that it is opened
 * @param message as its consumer should get it again: without the failure details, which are in the
 *     other components, and with its attempts reset
 */
public record DeadLetter(
    String id,
    Message message,
    @Nullable Instant failedAt,
    @Nullable String reason,
    @Nullable Integer attempts) {}
