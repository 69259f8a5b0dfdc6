package dev.turnout.messages;

import java.util.Map;
import java.util.Set;

/**
 * A change to a message on its way. All that it does not name stays as its broker delivered it.
 *
 * @param changed headers that get another text
 */
public record Revision(byte[] body, Set<String> removed, Map<String, String> changed) {
  public static Revision ofBody(byte[] body) {
    return new Revision(body, Set.of(), Map.of());
  }
}
