package dev.turnout.app.cli.setup;

import dev.turnout.messages.Format;
import dev.turnout.messages.Side;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The text of a first configuration: shadow mode, which sends the candidate nothing.
 *
 * @param broker as typed, with any {@code ${NAME}}
 * @param group the legacy consumer's group, on Kafka
 */
record StarterFile(
    String broker,
    String queue,
    @Nullable String group,
    Format format,
    String key,
    String keyNote) {
  private static final String TEXT =
      """
      # `turnout check --create` tries this file, and `turnout run` follows edits of it.
      routes:
        %s:
          broker: %s
      %s    source: %s  # producers keep writing here
          format: %s
          key: %s  # %s

          # Each consumer reads its own queue, and logs one JSON line per attempt to `outcomes`.
          # The hooks and the worker library write there, under the folder that they run in.
          legacy:  # the old consumer
      %s    shadow:  # the new one on copies, with its effects made inert
      %s    candidate:  # the new one, for real
      %s
          share: 0     # percent of keys that go to the candidate
          mirror: 100  # percent of keys that are copied to the shadow

          # No limit is written under `abort`, so the new consumer is judged against legacy.
          # The first report of `turnout compare` proposes fixed limits from legacy's own figures.
      """;

  static boolean needsGroup(String broker) {
    return schemeOf(broker).startsWith("kafka");
  }

  /** The key that the broker itself keeps in order, if it has one. */
  static Optional<String> brokersKey(String broker, String queue) {
    if (needsGroup(broker)) {
      return Optional.of("kafka-key");
    }
    return isSqs(broker) && queue.endsWith(".fifo") ? Optional.of("group-id") : Optional.empty();
  }

  String route() {
    String name =
        queue
            .substring(queue.lastIndexOf('/') + 1)
            .replaceFirst("\\.fifo$", "")
            .replaceAll("[^\\p{L}\\p{N}_.-]+", "-")
            .replaceAll("^[.-]+|-+$", "");
    return name.isEmpty() ? "route" : name.substring(0, Math.min(80, name.length()));
  }

  String text() {
    String source =
        group == null
            ? yaml(queue)
            : "{queue: %s, group: %s, start: %s}"
                .formatted(yaml(queue), yaml("turnout-" + route()), yaml("group:" + group));
    return TEXT.formatted(
        yaml(route()),
        yaml(broker),
        hint(),
        source,
        format.name().toLowerCase(Locale.ROOT),
        yaml(key),
        keyNote,
        side(Side.LEGACY),
        side(Side.SHADOW),
        side(Side.CANDIDATE));
  }

  String queueOf(Side side) {
    return named(side.label());
  }

  /** Legacy gets no dlq: its dead letters keep going wherever they go now. */
  private String side(Side side) {
    StringBuilder lines = new StringBuilder("      queue: " + yaml(queueOf(side)) + "\n");
    if (group != null) {
      String own = side == Side.LEGACY ? group : route() + "-" + side.label();
      lines.append("      group: ").append(yaml(own)).append('\n');
    }
    if (side != Side.LEGACY) {
      String dlq =
          schemeOf(broker).startsWith("beanstalk")
              ? queueOf(side) + ":buried"
              : named(side.label() + ".dlq");
      lines.append("      dlq: ").append(yaml(dlq)).append('\n');
    }
    return lines + "      outcomes: " + outcomes(side) + "\n";
  }

  /** Where the format's hook writes by default, or for the new consumer the worker library. */
  private String outcomes(Side side) {
    String root =
        switch (side == Side.LEGACY ? format : Format.JSON) {
          case LARAVEL -> "storage/logs";
          case SYMFONY -> "var/log";
          case CELERY, SIDEKIQ -> "log";
          case JSON, PHP -> "logs";
        };
    // Celery's hook names its folder by the routing key, which on Redis still names the source.
    boolean bySource =
        side == Side.LEGACY && format == Format.CELERY && schemeOf(broker).startsWith("redis");
    String name = bySource ? queue : queueOf(side);
    // Only Laravel's hook and the worker library drop what comes before a slash.
    if (side != Side.LEGACY || format == Format.LARAVEL || isSqs(broker)) {
      name = name.substring(name.lastIndexOf('/') + 1);
    }
    // The hooks treat letters outside ASCII differently, so match those with a wildcard.
    String folder = name.replaceAll("[\\p{ASCII}&&[^\\w.-]]", "_").replaceAll("\\P{ASCII}+", "*");
    return root + "/turnout/" + folder + "/*.jsonl";
  }

  private String named(String suffix) {
    return isSqs(broker)
        ? queue.replaceFirst("(\\.fifo)?$", "-" + suffix.replace('.', '-') + "$0")
        : queue + "." + suffix;
  }

  private String hint() {
    String scheme = schemeOf(broker);
    if (scheme.startsWith("redis") && format == Format.LARAVEL) {
      return "    # prefix: laravel_database_  # set it to Laravel's database.redis.options.prefix\n";
    }
    return scheme.matches("postgres.*|mysql|mariadb|sqlite")
        ? "    # table: jobs  # where it is not the framework's usual one\n"
        : "";
  }

  private static boolean isSqs(String broker) {
    return schemeOf(broker).equals("sqs");
  }

  private static String schemeOf(String broker) {
    return broker.split(":", 2)[0].toLowerCase(Locale.ROOT);
  }

  private static String yaml(String text) {
    return text.matches("(?!(?i:null|true|false)$)\\p{L}[\\p{L}\\p{N}_.-]*")
        ? text
        : "'" + text.replace("'", "''") + "'";
  }
}
