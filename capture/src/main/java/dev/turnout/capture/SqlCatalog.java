package dev.turnout.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnout.connections.Database;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One dialect's named pieces of SQL, from the {@code .sql} files beside this class. */
public final class SqlCatalog {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{(\\w+)}");
  private static final Map<Database.Dialect, SqlCatalog> LOADED = new ConcurrentHashMap<>();

  private final Map<String, String> pieces = new TreeMap<>();

  private SqlCatalog(Database.Dialect dialect) {
    String common = resource("common");
    add(dialect == Database.Dialect.SQLITE ? common : common.replaceAll(":(?=[a-z])", "v_"));
    add(resource(dialect.name().toLowerCase(Locale.ROOT)));
    Map.of(
            "mostRows", CaptureLimits.MOST_ROWS,
            "pastMostRows", CaptureLimits.MOST_ROWS + 1,
            "mostRowBytes", CaptureLimits.MOST_ROW_BYTES,
            "mostUndone", CaptureLimits.MOST_UNDONE,
            "lockMillis", CaptureLimits.LOCK_MILLIS,
            "lockWaitMillis", CaptureLimits.LOCK_WAIT_MILLIS)
        .forEach((name, limit) -> pieces.put(name, limit.toString()));
  }

  public static SqlCatalog of(Database.Dialect dialect) {
    return LOADED.computeIfAbsent(dialect, SqlCatalog::new);
  }

  public String get(String name) {
    return get(name, Map.of());
  }

  /** Fills each {@code ${name}} with the given value, taken as it is, or else with that piece. */
  public String get(String name, Map<String, String> values) {
    return PLACEHOLDER
        .matcher(requireNonNull(pieces.get(name), name))
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    values.containsKey(found.group(1))
                        ? values.get(found.group(1))
                        : get(found.group(1), values)));
  }

  /** Changes whenever any piece does. */
  public String fingerprint() {
    return Tokens.of("", pieces.toString());
  }

  private void add(String file) {
    for (String piece : file.split("(?m)^(?=-- name: )")) {
      if (piece.startsWith("-- name: ")) {
        String name = piece.substring("-- name: ".length(), piece.indexOf('\n')).strip();
        pieces.put(name, piece.replaceAll("(?m)^ *--.*\\R", "").strip());
      }
    }
  }

  private static String resource(String name) {
    try (InputStream file = requireNonNull(SqlCatalog.class.getResourceAsStream(name + ".sql"))) {
      return new String(file.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
