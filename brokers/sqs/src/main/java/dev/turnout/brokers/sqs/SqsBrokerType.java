package dev.turnout.brokers.sqs;

import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.BrokerType;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.IntakeType;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.sqs.client.SqsQueueNames;
import dev.turnout.brokers.sqs.intake.SqsIntake;
import dev.turnout.connections.Options;
import dev.turnout.connections.Url;
import dev.turnout.messages.Side;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code sqs://REGION}. Reads a route's settings without loading the AWS SDK. */
public final class SqsBrokerType implements BrokerType, IntakeType {
  private static final Pattern REGION = Pattern.compile("[a-z]+(-[a-z0-9]+)*");
  private static final Pattern ENDPOINT =
      Pattern.compile("https?://(\\[[0-9A-Fa-f:.]+]|[A-Za-z0-9.-]+)(:\\d{1,5})?(/[\\w./-]*)?");
  private static final Duration DEFAULT_VISIBILITY = Duration.ofSeconds(30);
  private static final Duration LEAST_VISIBILITY = Duration.ofSeconds(3);
  private static final Duration MOST_VISIBILITY = Duration.ofHours(1);

  @Override
  public List<String> schemes() {
    return List.of("sqs");
  }

  @Override
  public BrokerSettings read(Url url, Topology topology, Options route) {
    String region = region(url, route);
    checkName("source", topology.source(), region, route);
    for (Side side : Side.values()) {
      checkName(side.label(), topology.queue(side), region, route);
      checkName(side.label(), topology.dlqs().get(side), region, route);
    }
    Duration visibility =
        inRange("visibility", route.duration("visibility").orElse(DEFAULT_VISIBILITY), route);
    topology.refuseGroups(route);
    URI endpoint = endpoint(url, topology, route);
    Duration drainedAfter = route.duration("drained_after").orElse(countersLag(endpoint));
    return new SqsSettings(
        region, endpoint, visibility, drainedAfter, topology.withoutOrderRequest());
  }

  @Override
  public Intake intake(Url url, WorkerSpec spec, Options options) {
    String region = region(url, options);
    checkName("queue", spec.queue(), region, options);
    checkName("dlq", spec.dlq(), region, options);
    Duration lease = inRange("lease", spec.lease(), options);
    Topology topology = spec.topology();
    topology.refuseGroups(options);
    URI endpoint = endpoint(url, topology, options);
    return new SqsIntake(
        new SqsSettings(region, endpoint, lease, countersLag(endpoint), topology), spec);
  }

  private static Duration inRange(String key, Duration visibility, Options options) {
    if (visibility.compareTo(LEAST_VISIBILITY) < 0 || visibility.compareTo(MOST_VISIBILITY) > 0) {
      throw options.wrong(key, "is out of range; use 3s to 1h");
    }
    return Duration.ofSeconds(visibility.toSeconds());
  }

  /** AWS's counters may be a minute behind, also through a proxy. A local server's are exact. */
  private static Duration countersLag(@Nullable URI endpoint) {
    boolean local =
        endpoint != null
            && endpoint.getScheme().equals("http")
            && SqsQueueNames.isOutsideAws(QueueRef.named(endpoint + "/"));
    return Duration.ofSeconds(local ? 1 : 60);
  }

  private static String region(Url url, Options route) {
    if (url.user() != null || url.password() != null) {
      throw route.wrong(
          "broker",
          "takes no login on SQS; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or use a role");
    }
    String region = url.hosts().toLowerCase(Locale.ROOT);
    if (!REGION.matcher(region).matches() || !url.path().isEmpty()) {
      throw route.wrong(
          "broker", "must name a region, as in sqs://eu-west-1; a server goes in `endpoint`");
    }
    if (!Set.of("endpoint").containsAll(url.query().keySet())) {
      throw route.wrong("broker", "has an unknown parameter; SQS takes only ?endpoint=URL");
    }
    return region;
  }

  private static @Nullable URI endpoint(Url url, Topology topology, Options route) {
    Optional<String> own = route.text("endpoint");
    String inUrl = url.query().get("endpoint");
    if (own.isPresent() && inUrl != null) {
      throw route.wrong("endpoint", "is also given in the broker's URL; keep one of the two");
    }
    String text = own.orElse(inUrl);
    if (text == null) {
      if (topology.all().stream().anyMatch(SqsQueueNames::isOutsideAws)) {
        throw route.wrong(
            "broker", "is AWS, but a queue's URL is not; set `endpoint` to that server");
      }
      return null;
    }
    if (!ENDPOINT.matcher(text).matches()) {
      throw route.wrong(
          own.isPresent() ? "endpoint" : "broker",
          "needs an endpoint like http://127.0.0.1:9324, with no login");
    }
    return URI.create(text.replaceFirst("/+$", ""));
  }

  private static void checkName(
      String key, @Nullable QueueRef queue, String region, Options route) {
    String problem = queue == null ? null : SqsQueueNames.problem(queue, region);
    if (problem != null) {
      throw route.wrong(key, problem);
    }
  }
}
