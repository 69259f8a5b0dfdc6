package dev.turnout.worker.settings;

import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Options;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Settings from code and from {@code TURNOUT_} variables, which win. A section is a prefix, so that
 * {@code tls.ca} and {@code TURNOUT_TLS_CA} are one setting.
 */
public final class WorkerSettings implements Options {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerSettings.class);
  private static final String PREFIX = "TURNOUT_";

  /** A value under the name that its user wrote. */
  private record Given(String name, String value, boolean inCode) {}

  private final Map<String, Given> given;
  private final Set<String> asked;
  private final String section;

  private WorkerSettings(Map<String, Given> given, Set<String> asked, String section) {
    this.given = given;
    this.asked = asked;
    this.section = section;
  }

  public static WorkerSettings of(Map<String, String> code, Map<String, String> environment) {
    Map<String, Given> given = new TreeMap<>();
    code.forEach((name, value) -> given.put(variable(name), new Given(name, value, true)));
    environment.forEach(
        (name, value) -> {
          // Compose and Helm pass an unset variable on as an empty one.
          if (name.startsWith(PREFIX) && !value.isBlank()) {
            given.put(name, new Given(name, value, false));
          }
        });
    return new WorkerSettings(given, new HashSet<>(), "");
  }

  private static String variable(String name) {
    return PREFIX + name.toUpperCase(Locale.ROOT).replace('.', '_').replace('-', '_');
  }

  @Override
  public <T> Optional<T> value(String name, Function<String, T> parser) {
    asked.add(variable(section + name));
    Given found = given.get(variable(section + name));
    if (found == null) {
      return Optional.empty();
    }
    if (found.value().isBlank()) {
      throw wrong(name, "is empty; give it a value or remove it");
    }
    try {
      return Optional.of(parser.apply(found.value().strip()));
    } catch (InvalidPathException e) {
      throw wrong(name, "is not a path that this system allows");
    } catch (IllegalArgumentException e) {
      throw wrong(name, String.valueOf(e.getMessage()));
    }
  }

  /** Call after all settings have been read: one that nothing asked for is unknown. */
  public void rejectUnknown() {
    for (Map.Entry<String, Given> entry : given.entrySet()) {
      Given setting = entry.getValue();
      if (asked.contains(entry.getKey())) {
        continue;
      }
      if (setting.inCode()) {
        throw new ConfigException(setting.name() + " is no setting of a worker on this broker.");
      }
      // Not an error: Kubernetes adds such variables for any service that is named turnout.
      LOG.warn("{} is no setting of a worker on this broker, and is ignored.", setting.name());
    }
  }

  @Override
  public Optional<String> text(String name) {
    return value(name, text -> text);
  }

  @Override
  public boolean isSection(String name) {
    return !section(name).names().isEmpty();
  }

  @Override
  public Options section(String name) {
    return new WorkerSettings(given, asked, section + name + ".");
  }

  @Override
  public List<String> names() {
    String start = variable(section);
    return given.entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(start))
        .map(Map.Entry::getValue)
        .map(one -> one.inCode() ? one.name().substring(section.length()) : nameOf(one, start))
        .toList();
  }

  private String nameOf(Given variable, String start) {
    String name = variable.name().substring(start.length()).toLowerCase(Locale.ROOT);
    // A client library's properties have dots, which a variable's name cannot.
    return section.equals("client.") ? name.replace('_', '.') : name;
  }

  @Override
  public Path folder() {
    return Path.of("").toAbsolutePath();
  }

  @Override
  public ConfigException wrong(String name, String problemAndFix) {
    return new ConfigException(
        "%s (%s) %s".formatted(section + name, variable(section + name), problemAndFix));
  }
}
