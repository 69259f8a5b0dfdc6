package dev.turnout.config.parsing;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.config.EndpointConfig;
import dev.turnout.connections.Tls;
import dev.turnout.connections.Url;
import dev.turnout.messages.Side;
import java.time.Duration;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a side's {@code url}, and the keys that go with it. */
final class EndpointConfigReader {
  /** A host may have underscores, as in Compose, which java.net.URI refuses. */
  private static final Pattern URL =
      Pattern.compile(
          "https?://(\\[[0-9A-Fa-f:.]+]|[\\w.-]+)(:\\d{1,5})?(/[\\w.~%!$&'()*+,;=:@/?\\[\\]-]*)?");

  /** Jobs that may be held besides the running ones, while they wait for their key or a retry. */
  private static final int MOST_WAITING = 1000;

  private static final int LEAST_SECRET_BYTES = 24;

  private EndpointConfigReader() {}

  static EndpointConfig read(
      ConfigSection section, Side side, Topology topology, Function<WorkerSpec, Intake> intakes) {
    String url = section.value("url", EndpointConfigReader::url).orElseThrow();
    QueueRef queue = topology.queue(side);
    if (queue == null) {
      throw section.missing("queue", "orders." + side.label());
    }
    QueueRef dlq = side == Side.SHADOW ? null : topology.dlqs().get(side);
    if (dlq == null && side != Side.SHADOW) {
      throw section.wrong(
          "url",
          "needs a queue for the jobs that fail for good; write 'dlq: " + queue.name() + ".dlq'");
    }
    int concurrency = section.integer("concurrency", 1, 10_000).orElse(64);
    Duration lease = atLeast(section, "lease", Duration.ofSeconds(3), Duration.ofSeconds(30));
    WorkerSpec spec =
        new WorkerSpec(
            queue, dlq, topology.format(), concurrency, concurrency + MOST_WAITING, lease);
    // Making an intake checks the broker's settings for a consumer.
    intakes.apply(spec).close();

    Duration backoff = atLeast(section, "backoff", Duration.ofMillis(1), Duration.ofSeconds(1));
    return new EndpointConfig(
        url,
        section.value("secret", EndpointConfigReader::secret).orElse(null),
        tls(section, url),
        spec,
        atLeast(section, "timeout", Duration.ofMillis(1), Duration.ofSeconds(30)),
        section.integer("attempts", 1, 10_000).orElse(8),
        backoff,
        atLeast(
            section,
            "max_backoff",
            backoff,
            Collections.max(List.of(backoff, Duration.ofMinutes(1)))),
        intakes);
  }

  private static String url(String text) {
    if (text.matches("https?://[^/]*@.*")) {
      throw new IllegalArgumentException("has a login; remove it, and sign requests with `secret`");
    }
    if (!URL.matcher(text).matches()) {
      throw new IllegalArgumentException("is not a web address; write http://host:port/path");
    }
    var unused = Url.parse(origin(text));
    return text;
  }

  private static String origin(String url) {
    return url.replaceFirst("(//[^/]*).*", "$1");
  }

  private static @Nullable Tls tls(ConfigSection section, String url) {
    if (section.has("tls") && !url.startsWith("https:")) {
      throw section.wrong("tls", "has no effect on this url; start the url with https://");
    }
    return Tls.read(section, Url.parse(origin(url)), "https");
  }

  private static String secret(String text) {
    String fix = "is not a signing key; make one with `openssl rand -base64 32`";
    String key = text.replaceFirst("^whsec_", "");
    try {
      if (Base64.getDecoder().decode(key).length >= LEAST_SECRET_BYTES) {
        return key;
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(fix, e);
    }
    throw new IllegalArgumentException(fix);
  }

  private static Duration atLeast(
      ConfigSection section, String name, Duration least, Duration usual) {
    Duration value = section.duration(name).orElse(usual);
    if (value.compareTo(least) < 0) {
      throw section.wrong(name, "is too short; use at least " + least.toMillis() + "ms");
    }
    return value;
  }
}
