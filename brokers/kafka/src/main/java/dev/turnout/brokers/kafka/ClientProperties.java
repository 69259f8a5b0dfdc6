package dev.turnout.brokers.kafka;

import dev.turnout.connections.Options;
import dev.turnout.connections.Url;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the route's {@code client} section, refusing properties that break a guarantee. */
public final class ClientProperties {
  /** The values that Turnout's delivery guarantees depend on. */
  public static final Map<String, String> FIXED =
      Map.of(
          "acks", "all",
          "enable.idempotence", "true",
          "enable.auto.commit", "false",
          "isolation.level", "read_committed",
          "auto.offset.reset", "none",
          "allow.auto.create.topics", "false",
          "check.crcs", "true");

  private static final String UNCHANGED = "records are forwarded unchanged";
  private static final Map<String, String> RESERVED =
      Map.of(
          "bootstrap.servers", "list the servers in `broker`",
          "group.id", "name it as `group`, beside the topic",
          "transactional.id", "each router makes its own; set `transaction_prefix`",
          "transaction.two.phase.commit.enable", "the router commits its own transactions",
          "interceptor.classes", UNCHANGED,
          "key.serializer", UNCHANGED,
          "value.serializer", UNCHANGED,
          "key.deserializer", UNCHANGED,
          "value.deserializer", UNCHANGED);

  private static final List<String> CLASSIC_ONLY =
      List.of("session.timeout.ms", "heartbeat.interval.ms", "partition.assignment.strategy");

  private static final Pattern EVENT_HUBS =
      Pattern.compile(
          "(?i).+\\.servicebus\\.(windows\\.net|usgovcloudapi\\.net|chinacloudapi\\.cn)\\.?(:\\d+)?");

  /**
   * Azure closes a connection on a request over 1,046,528 bytes or after four idle minutes, takes
   * up to 20 s to answer, and on its Standard tier refuses compressed records.
   */
  private static final Map<String, String> EVENT_HUBS_DEFAULTS =
      Map.of(
          "max.request.size", "1000000",
          "request.timeout.ms", "60000",
          "connections.max.idle.ms", "180000",
          "compression.type", "none");

  private ClientProperties() {}

  static Map<String, String> read(Url url, Options route) {
    Options section = route.section("client");
    Map<String, String> properties = new HashMap<>();
    for (String name : section.names()) {
      Optional<String> value =
          name.endsWith("store.location")
              ? section.path(name).map(Path::toString)
              : section.text(name);
      value.ifPresent(text -> properties.put(name, permitted(section, name, text)));
    }
    for (String name : CLASSIC_ONLY) {
      if (isConsumerProtocol(properties) && properties.containsKey(name)) {
        throw section.wrong(name, "is the broker's to decide with group.protocol consumer");
      }
    }
    if (url.servers(9092).stream().anyMatch(host -> isEventHubs(host.name()))) {
      EVENT_HUBS_DEFAULTS.forEach(properties::putIfAbsent);
    }
    addSecurity(url, properties, route);
    OAuthAllowList.allow(properties);
    return Map.copyOf(properties);
  }

  static boolean isEventHubs(String server) {
    return EVENT_HUBS.matcher(server).matches();
  }

  static boolean isConsumerProtocol(Map<String, String> properties) {
    return "consumer".equalsIgnoreCase(properties.get("group.protocol"));
  }

  private static String permitted(Options section, String name, String value) {
    if (RESERVED.containsKey(name)) {
      throw section.wrong(name, "cannot be set: " + RESERVED.get(name));
    }
    String fixed = FIXED.get(name);
    boolean acksAll = name.equals("acks") && value.equals("-1");
    if (fixed != null && !fixed.equalsIgnoreCase(value) && !acksAll) {
      throw section.wrong(
          name, "is always " + fixed + ", because other values break a promise; remove it");
    }
    return value;
  }

  private static void addSecurity(Url url, Map<String, String> properties, Options route) {
    String user = url.user();
    if (user != null) {
      String module =
          switch (properties.computeIfAbsent("sasl.mechanism", unset -> "PLAIN")) {
            case "PLAIN" -> "plain.PlainLoginModule";
            case "SCRAM-SHA-256", "SCRAM-SHA-512" -> "scram.ScramLoginModule";
            default ->
                throw route.wrong(
                    "broker", "has a login, which suits only PLAIN, SCRAM-SHA-256 and -512");
          };
      String login =
          "org.apache.kafka.common.security.%s required username=%s password=%s;"
              .formatted(module, quoted(user), quoted(url.password()));
      if (properties.put("sasl.jaas.config", login) != null) {
        throw route.wrong("broker", "has a login, and so has sasl.jaas.config; keep one");
      }
    }
    boolean tls = url.scheme().equals("kafkas");
    boolean sasl =
        properties.containsKey("sasl.mechanism") || properties.containsKey("sasl.jaas.config");
    String protocol =
        properties.computeIfAbsent(
            "security.protocol", unset -> (sasl ? "SASL_" : "") + (tls ? "SSL" : "PLAINTEXT"));
    boolean encrypted = protocol.toUpperCase(Locale.ROOT).endsWith("SSL");
    if (tls && !encrypted) {
      throw route.wrong("broker", "asks for TLS, but security.protocol is " + protocol);
    }
    if (!encrypted && properties.keySet().stream().anyMatch(ClientProperties::isTlsStore)) {
      throw route.wrong("broker", "would not use the ssl properties in `client`; write kafkas://");
    }
  }

  // An OAuth token endpoint has TLS properties of its own, which are inside sasl.jaas.config.
  private static boolean isTlsStore(String name) {
    return name.startsWith("ssl.truststore.") || name.startsWith("ssl.keystore.");
  }

  static String quoted(@Nullable String text) {
    String escaped =
        Objects.requireNonNullElse(text, "")
            .replace("\\", "\\\\")
            .replace("\"", "\\\"")
            .replace("\n", "\\n")
            .replace("\r", "\\r");
    return '"' + escaped + '"';
  }
}
