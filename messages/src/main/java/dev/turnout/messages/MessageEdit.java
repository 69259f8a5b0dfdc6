package dev.turnout.messages;

import java.util.Map;
import java.util.Set;

/**
 * A change to make to a message before it is sent. The rest stays as its broker delivered it.
 *
 * @param changed the headers that get a new value
 */
public record MessageEdit(byte[] body, Set<String> removed, Map<String, String> changed) {
  public static MessageEdit ofBody(byte[] body) {
    return new MessageEdit(body, Set.of(), Map.of());
  }
}
