package dev.turnout.brokers.kafka;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Lets the Kafka client use the token endpoint and key files that the configuration names. It
 * refuses any that a system property does not list, to protect servers that take client properties
 * from strangers. A list that the operator has set is left alone.
 */
final class OAuthAllowList {
  private static final List<OAuthAllowList> ALL =
      List.of(
          new OAuthAllowList("urls", List.of("sasl.oauthbearer.token.endpoint.url")),
          new OAuthAllowList(
              "files",
              List.of(
                  "sasl.oauthbearer.assertion.file",
                  "sasl.oauthbearer.assertion.private.key.file",
                  "sasl.oauthbearer.assertion.template.file")));

  private final String property;
  private final List<String> settings;
  private final Set<String> allowed = new LinkedHashSet<>();

  private OAuthAllowList(String kind, List<String> settings) {
    property = "org.apache.kafka.sasl.oauthbearer.allowed." + kind;
    this.settings = settings;
  }

  static void allow(Map<String, String> client) {
    ALL.forEach(list -> list.add(client));
  }

  private synchronized void add(Map<String, String> client) {
    for (String setting : settings) {
      String value = client.get(setting);
      if (value != null && System.getProperty(property, "").equals(String.join(",", allowed))) {
        allowed.add(value.strip());
        System.setProperty(property, String.join(",", allowed));
      }
    }
  }
}
