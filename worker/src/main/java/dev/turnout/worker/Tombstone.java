package dev.turnout.worker;

import dev.turnout.messages.Job;
import org.jspecify.annotations.Nullable;

/**
 * The payload of a Kafka record that has no value, which says that its key was deleted. Take it
 * with {@code handle(Tombstone.TYPE, Tombstone.class, ...)}. Both are null if it has no key.
 *
 * @param key the record key as text, decoded if it has a schema
 * @param base64Key its exact bytes, for a key that is not text
 */
public record Tombstone(@Nullable String key, @Nullable String base64Key) {
  public static final String TYPE = Job.TOMBSTONE;
}
