package dev.turnout.brokers.redis.inspection;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.redis.RedisConvention;
import dev.turnout.brokers.redis.RedisSettings;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.redis.routing.RedisStructure;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the source's jobs under keys that the route does not read, which looks like an idle route.
 * It asks for the usual such keys by name. For others it scans a bounded part of the database, and
 * goes on from there the next time. Thread-safe.
 */
public final class UnreadKeySearch {
  private static final int SCAN_STEPS = 5;
  private static final int MOST_SUSPECTS = 64;
  private static final String SUFFIXES = "(?::delayed|:reserved|__queue)?";
  private static final Pattern HASH_TAG = Pattern.compile("[^{]*\\{[^}]+}");

  private final RedisSettings settings;
  private final RedisConnection connection;
  private final QueueRef source;
  private final Set<String> routeKeys;

  /** The source's name without the braces of a hash tag round all of it. */
  private final String bareName;

  private final Pattern otherBraces;
  private final Pattern otherSeparator;
  private final Pattern otherPrefix;
  private final Set<String> suspects = new LinkedHashSet<>();
  private String cursor = "0";

  public UnreadKeySearch(RedisStructure structure) {
    settings = structure.settings();
    connection = structure.connection();
    source = settings.topology().source();
    routeKeys =
        settings.topology().all().stream()
            .flatMap(queue -> structure.keys(queue).keySet().stream())
            .collect(Collectors.toSet());
    bareName = source.name().replaceFirst("^\\{([^{}]+)}$", "$1");
    otherBraces = Pattern.compile(Pattern.quote(key(otherName())) + SUFFIXES);
    otherSeparator =
        Pattern.compile(Pattern.quote(settings.key(source)) + "(\\P{Alnum}{1,8})[1-9]");
    otherPrefix =
        Pattern.compile(
            "(.*)" + Pattern.quote(settings.convention().key("", source.name())) + SUFFIXES);
  }

  static boolean hasHashTag(String name) {
    return HASH_TAG.matcher(name).lookingAt();
  }

  private String otherName() {
    return hasHashTag(source.name()) ? bareName : "{" + source.name() + "}";
  }

  private String key(String queue) {
    return settings.convention().key(settings.prefix(), queue);
  }

  /**
   * @param otherPrefixes whether the route has no keys. If it has, a queue of the same name under
   *     another prefix is another application's
   */
  synchronized List<Finding> search(boolean otherPrefixes) {
    if (otherPrefixes || settings.convention() == RedisConvention.CELERY) {
      scan(otherPrefixes);
    }
    List<String> keys = new ArrayList<>(usualKeys());
    suspects.stream().filter(key -> !keys.contains(key)).toList().forEach(keys::add);
    // One finding for each fix, though it may apply to several keys.
    Map<String, Finding> findings = new LinkedHashMap<>();
    for (String key : keys) {
      String fix = fix(key, otherPrefixes);
      long jobs = fix == null || findings.containsKey(fix) ? 0 : count(key);
      if (fix != null && jobs > 0) {
        String text =
            "The key %s holds %d jobs that Turnout does not read; if they are those of %s, %s."
                .formatted(escaped(key), jobs, source.name(), fix);
        findings.put(fix, new Finding(Finding.Kind.WARNING, source, text));
      }
    }
    return List.copyOf(findings.values());
  }

  private List<String> usualKeys() {
    return switch (settings.convention()) {
      case LARAVEL -> List.of(key(otherName()), key(otherName()) + ":delayed");
      case CELERY ->
          Stream.of(RedisSettings.DEFAULT_SEPARATOR, ":")
              .flatMap(
                  separator ->
                      IntStream.rangeClosed(1, 9)
                          .mapToObj(step -> settings.key(source) + separator + step))
              .toList();
      default -> List.of();
    };
  }

  private void scan(boolean otherPrefixes) {
    String pattern = "*" + source.name().replaceAll("[*?\\[\\]\\\\]", "\\\\$0") + "*";
    for (int step = 0; step < SCAN_STEPS; step++) {
      Response page =
          connection.callIfAllowed(
              Request.cmd(Command.SCAN, cursor, "MATCH", pattern, "COUNT", 1000));
      if (page == null) {
        return;
      }
      for (Response found : page.get(1)) {
        if (suspects.size() < MOST_SUSPECTS && fix(found.toString(), otherPrefixes) != null) {
          suspects.add(found.toString());
        }
      }
      cursor = page.get(0).toString();
      if (cursor.equals("0")) {
        return;
      }
    }
  }

  /** The change to the route that would make it read the key; null if the key is no such one. */
  private @Nullable String fix(String key, boolean otherPrefixes) {
    if (routeKeys.contains(key)) {
      return null;
    }
    if (settings.convention() == RedisConvention.LARAVEL && otherBraces.matcher(key).matches()) {
      return hasHashTag(source.name())
          ? "their producer adds no braces: have it dispatch to " + source.name()
          : "name the source \"%1$s\" and the sides like \"%1$s.legacy\", as Laravel adds braces on a cluster"
              .formatted(otherName());
    }
    Matcher separated = otherSeparator.matcher(key);
    if (settings.convention() == RedisConvention.CELERY && separated.matches()) {
      return "set `sep: \"%s\"`".formatted(escaped(separated.group(1)));
    }
    Matcher prefixed = otherPrefix.matcher(key);
    return otherPrefixes && prefixed.matches() && !prefixed.group(1).equals(settings.prefix())
        ? "set `prefix: \"%s\"`".formatted(prefixed.group(1))
        : null;
  }

  /**
   * Zero for a key that is no queue, that the user may not read, or that Celery knows by itself.
   */
  private long count(String key) {
    Command length =
        switch (String.valueOf(connection.callIfAllowed(Request.cmd(Command.TYPE, key)))) {
          case "list" -> Command.LLEN;
          case "zset" -> Command.ZCARD;
          case "stream" -> Command.XLEN;
          default -> null;
        };
    return length == null || isCeleryQueue(key) ? 0 : connection.call(length, key).toLong();
  }

  /** Kombu records the binding of each queue, so a queue named {@code orders-2} is no priority. */
  private boolean isCeleryQueue(String key) {
    if (settings.convention() != RedisConvention.CELERY || !otherSeparator.matcher(key).matches()) {
      return false;
    }
    String binding =
        settings.prefix() + "_kombu.binding." + key.substring(settings.prefix().length());
    Response bound = connection.callIfAllowed(Request.cmd(Command.EXISTS, binding));
    return bound != null && bound.toLong() > 0;
  }

  /** As YAML writes control characters in double quotes. */
  private static String escaped(String text) {
    return text.chars()
        .mapToObj(c -> c < ' ' ? "\\x%02x".formatted(c) : Character.toString((char) c))
        .collect(Collectors.joining());
  }
}
