package dev.turnout.config.reload;

import dev.turnout.brokers.BrokerType;
import dev.turnout.config.Config;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.config.parsing.YamlText;
import dev.turnout.connections.ConfigException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.Node;

/**
 * Watches the configuration file. Each poll reads it by name, so in-place edits, renames over it
 * and symlink swaps are all seen alike. Not thread-safe.
 */
public final class ConfigWatcher {
  private record Reading(ByteBuffer bytes, @Nullable String problem) {}

  private final Path file;
  private final Map<String, String> environment;
  private final List<BrokerType> brokers;
  private Config config;
  private Node applied;
  private Reading previous;
  private Reading handled;

  /** Loads the file, or throws {@link ConfigException}. */
  public ConfigWatcher(Path file, Map<String, String> environment, List<BrokerType> brokers) {
    this.file = file;
    this.environment = environment;
    this.brokers = brokers;
    byte[] bytes = YamlText.read(file);
    config = ConfigFile.load(file, bytes, environment, brokers);
    applied = YamlText.of(file, bytes).root();
    previous = new Reading(ByteBuffer.wrap(bytes), null);
    handled = previous;
  }

  /** The configuration in force. */
  public Config config() {
    return config;
  }

  /**
   * Reads the file, and reports each edit once. It waits until two calls in a row have read the
   * same bytes, because a half-written file is often valid YAML.
   */
  public Optional<Reload> poll() {
    Reading reading = read();
    boolean steady = reading.equals(previous);
    previous = reading;
    if (!steady || reading.equals(handled)) {
      return Optional.empty();
    }
    handled = reading;
    Reload reload =
        reading.problem() == null
            ? tryApply(reading.bytes().array())
            : new Reload.Rejected(config, List.of(), reading.problem());
    config = reload.config();
    return Optional.of(reload);
  }

  private Reading read() {
    try {
      return new Reading(ByteBuffer.wrap(YamlText.read(file)), null);
    } catch (ConfigException e) {
      return new Reading(ByteBuffer.allocate(0), e.getMessage());
    }
  }

  private Reload tryApply(byte[] bytes) {
    Node written = null;
    Config next = null;
    try {
      YamlText yaml = YamlText.of(file, bytes);
      written = yaml.root();
      next = ConfigFile.load(file, bytes, environment, brokers);
      new RestartRules(yaml, applied, written).check(config, next);
      applied = written;
      return new Reload.Applied(next, ConfigDiff.between(config, next));
    } catch (ConfigException e) {
      Config kept =
          written == null ? config : new LowerShareReader(environment).apply(config, written, next);
      return new Reload.Rejected(
          kept, ConfigDiff.between(config, kept), String.valueOf(e.getMessage()));
    }
  }
}
