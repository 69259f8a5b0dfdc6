package dev.turnout.connections;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * One mapping of the configuration file. Reading a key marks it as valid, and keys that were never
 * read are later reported as unknown. A wrong value throws {@link ConfigException} with its line.
 */
public interface Options {
  Optional<String> text(String name);

  /** Parses the value. The parser's {@link IllegalArgumentException} must state the fix. */
  <T> Optional<T> value(String name, Function<String, T> parser);

  default Optional<Boolean> flag(String name) {
    return value(name, OptionValues::flag);
  }

  default Optional<Integer> integer(String name, int least, int most) {
    return value(name, text -> OptionValues.integer(text, least, most));
  }

  default Optional<Duration> duration(String name) {
    return value(name, OptionValues::duration);
  }

  /** Relative paths start at {@link #folder}. */
  default Optional<Path> path(String name) {
    return value(name, text -> folder().resolve(text).normalize());
  }

  default Optional<Database> database(String name) {
    return value(name, text -> Database.of(Url.parse(text), folder()));
  }

  /** Constants are written in lower case, with hyphens: {@code at-least-once}. */
  default <E extends Enum<E>> Optional<E> choice(String name, Class<E> type) {
    return value(name, text -> OptionValues.choice(text, type));
  }

  /** Whether the value is a mapping, for keys that have a short and a long form. */
  boolean isSection(String name);

  /** The nested mapping, which is empty when the name is absent. */
  Options section(String name);

  /** Every name written here, for mappings whose names the user chooses. */
  List<String> names();

  /** The folder that relative paths start at. */
  Path folder();

  /** An error at that name's line, or at this mapping's when the name is absent. */
  ConfigException wrong(String name, String problemAndFix);
}
