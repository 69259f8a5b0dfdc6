package dev.turnout.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.BrokerType;
import dev.turnout.brokers.Capabilities;
import dev.turnout.brokers.Topology;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.connections.Options;
import dev.turnout.connections.Url;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Configurations on a broker that has one setting of its own, {@code prefetch}. */
public final class TestConfigs {
  public static final String MINIMAL =
      """
      routes:
        orders:
          broker: test://app@localhost
          source: orders
          legacy: orders.legacy
          candidate: orders.candidate
          key: order_id
      """;

  public static final List<BrokerType> BROKERS = List.of(new TestType());

  public record Settings(String namespace, int prefetch) implements BrokerSettings {
    @Override
    public Capabilities capabilities() {
      return Capabilities.EXACT_DEPTH;
    }

    @Override
    public Broker open() {
      throw new AssertionError("reading a configuration must not open a broker");
    }
  }

  private static final class TestType implements BrokerType {
    @Override
    public List<String> schemes() {
      return List.of("test");
    }

    @Override
    public BrokerSettings read(Url url, Topology topology, Options route) {
      return new Settings(url.hosts(), route.integer("prefetch", 1, 1000).orElse(10));
    }
  }

  private TestConfigs() {}

  public static Config load(byte[] bytes, Map<String, String> environment) {
    return ConfigFile.load(Path.of("/etc/shop/turnout.yaml"), bytes, environment, BROKERS);
  }

  public static Config load(String yaml) {
    return load(yaml.getBytes(UTF_8), Map.of());
  }

  /** The minimal file, with these lines added to its route from line 8 on. */
  public static String with(String lines) {
    return MINIMAL + lines.indent(4);
  }

  public static RouteConfig route(String yaml) {
    return load(yaml).routes().get("orders");
  }
}
