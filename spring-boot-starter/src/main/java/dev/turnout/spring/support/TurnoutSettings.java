package dev.turnout.spring.support;

import dev.turnout.connections.ConfigException;
import java.net.URI;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.StringUtils;

/**
 * The {@code turnout.*} properties and {@code TURNOUT_} variables, in Spring's order of precedence.
 * All but the starter's own go to the worker unread, so any broker's settings work.
 */
public final class TurnoutSettings {
  private static final String PREFIX = "turnout.";
  private static final Pattern SERVER = Pattern.compile("https?://[\\w.:@-]+");
  private static final Set<String> OWN =
      Set.of("enabled", "name", "exempt", "database", "live-queue", "shadow-queue");

  private final ConfigurableEnvironment environment;
  private final Map<String, String> properties = new LinkedHashMap<>();
  private final Map<String, String> variables = new LinkedHashMap<>();

  private TurnoutSettings(ConfigurableEnvironment environment) {
    this.environment = environment;
  }

  public static TurnoutSettings read(ConfigurableEnvironment environment) {
    TurnoutSettings settings = new TurnoutSettings(environment);
    Set<String> seen =
        OWN.stream().map(TurnoutSettings::canonical).collect(Collectors.toCollection(HashSet::new));
    for (PropertySource<?> source : environment.getPropertySources()) {
      if (source instanceof EnumerablePropertySource<?> listed) {
        settings.add(listed, seen);
      }
    }
    for (String queue : List.of("live-queue", "shadow-queue")) {
      settings.text(queue).ifPresent(value -> settings.properties.put(queue, value));
    }
    return settings;
  }

  private void add(EnumerablePropertySource<?> source, Set<String> seen) {
    Map<String, String> found = new LinkedHashMap<>();
    boolean isVariables = source instanceof SystemEnvironmentPropertySource;
    for (String name : source.getPropertyNames()) {
      if (!name.startsWith(isVariables ? "TURNOUT_" : PREFIX)) {
        continue;
      }
      String setting = name.substring(PREFIX.length()).replaceFirst("\\[\\d+]$", "");
      String raw = Objects.toString(source.getProperty(name), "");
      if (seen.contains(canonical(setting))) {
        continue;
      }
      String value = isVariables ? raw : environment.resolveRequiredPlaceholders(raw);
      if (!value.isBlank()) {
        // A YAML list has one property for each item.
        found.merge(setting, value, (earlier, item) -> earlier + "," + item);
      }
    }
    found.forEach(
        (setting, value) -> {
          seen.add(canonical(setting));
          if (isVariables) {
            variables.put("TURNOUT_" + setting, value);
          } else {
            properties.put(
                setting.replaceAll("(?<=[a-z])(?=[A-Z])", "-").toLowerCase(Locale.ROOT), value);
          }
        });
  }

  private static String canonical(String setting) {
    return setting.toLowerCase(Locale.ROOT).replaceAll("[._-]", "");
  }

  private Optional<String> text(String setting) {
    return Optional.ofNullable(environment.getProperty(PREFIX + setting))
        .filter(StringUtils::hasText);
  }

  /** For {@code Worker.set}, which refuses an unknown name. */
  public Map<String, String> properties() {
    return Map.copyOf(properties);
  }

  /** For {@code Worker.environment}, which only warns of an unknown name. */
  public Map<String, String> variables() {
    return Map.copyOf(variables);
  }

  public boolean isShadow() {
    return properties.containsKey("shadow-queue");
  }

  public boolean hasQueue() {
    return isShadow() || properties.containsKey("live-queue");
  }

  /**
   * It has no default, since a job takes effect once for each name, and applications get renamed.
   */
  public String name() {
    return text("name")
        .orElseThrow(
            () ->
                new ConfigException(
                    "turnout.name is missing. Name what this consumer does, such as invoices."));
  }

  public Optional<String> database() {
    return text("database");
  }

  /** The servers that are set to take outcomes, metrics, traces or logs. */
  public List<URI> collectors() {
    return environment.getPropertySources().stream()
        .flatMap(
            source ->
                source instanceof EnumerablePropertySource<?> listed
                    ? Arrays.stream(listed.getPropertyNames())
                    : Stream.empty())
        .filter(
            name ->
                canonical(name).matches("(management|otel)\\w*(endpoint|url|uri)|turnoutoutcomes"))
        .map(name -> SERVER.matcher(environment.resolvePlaceholders("${" + name + "}")))
        .filter(Matcher::lookingAt)
        .map(server -> URI.create(server.group()))
        .toList();
  }

  /** The beans and hosts that the starter leaves alone. */
  public Set<String> exempt() {
    return Binder.get(environment)
        .bind(PREFIX + "exempt", Bindable.setOf(String.class))
        .orElseGet(Set::of);
  }
}
