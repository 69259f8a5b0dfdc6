package dev.turnout.config;

import dev.turnout.connections.Keyring;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * A route's {@code hash} section: what its evidence holds only as keyed hashes.
 *
 * @param fields in lower case
 * @param routeKey whether the route's key is hashed
 */
public record HashConfig(Keyring keys, Set<String> fields, boolean routeKey) {

  /** The entries of {@code fields} that name a dotted path, or the end of it. */
  public List<String> naming(String path) {
    String lower = path.toLowerCase(Locale.ROOT);
    return fields.stream().filter(field -> endsIn(lower, field)).toList();
  }

  public boolean names(String path) {
    return !naming(path).isEmpty();
  }

  /** Whether a dotted path ends with those whole names. */
  public static boolean endsIn(String path, String end) {
    return path.endsWith(end)
        && (path.length() == end.length() || path.charAt(path.length() - end.length() - 1) == '.');
  }

  /** What stands for a route's key in the evidence. */
  static String hashOfKey(Keyring keys, String key) {
    return "~key." + keys.digest("key:" + key);
  }
}
