package dev.turnout.schemas;

import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Options;
import dev.turnout.messages.Format;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Settings that name only a registry. */
record Registries(String url) implements Options {
  static SchemaRegistry at(String url) {
    return (SchemaRegistry) SchemaRegistry.read(new Registries(url), Format.JSON);
  }

  @Override
  public Optional<String> text(String name) {
    return Optional.of(url);
  }

  @Override
  public <T> Optional<T> value(String name, Function<String, T> parser) {
    return text(name).map(parser);
  }

  @Override
  public boolean isSection(String name) {
    return false;
  }

  @Override
  public Options section(String name) {
    return this;
  }

  @Override
  public List<String> names() {
    return List.of(SchemaRegistry.SETTING);
  }

  @Override
  public Path folder() {
    return Path.of("");
  }

  @Override
  public ConfigException wrong(String name, String problemAndFix) {
    return new ConfigException(name + " " + problemAndFix);
  }
}
