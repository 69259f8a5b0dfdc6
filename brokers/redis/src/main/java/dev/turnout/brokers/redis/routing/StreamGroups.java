package dev.turnout.brokers.redis.routing;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.Finding.Kind;
import dev.turnout.brokers.redis.RedisConvention;
import dev.turnout.brokers.redis.RedisSettings;
import dev.turnout.brokers.redis.client.LuaScript;
import dev.turnout.brokers.redis.client.RedisConnection;
import io.vertx.redis.client.Response;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides which consumer group reads a stream, and where a new group may begin. */
record StreamGroups(RedisSettings settings, RedisConnection connection) {
  private static final LuaScript DESCRIBE = LuaScript.of("streams", "stream-groups");
  private static final LuaScript CREATE = LuaScript.of("streams", "stream-create");

  /**
   * @param positions each group's last delivered id
   */
  private record StreamInfo(long length, Map<String, String> positions) {}

  String name(QueueRef queue) {
    return Objects.requireNonNullElse(queue.group(), isSymfony() ? "symfony" : "turnout");
  }

  /** A side's workers choose their own group, unless the configuration names it. */
  boolean isKnown(QueueRef queue) {
    return queue.group() != null || isSource(queue);
  }

  /** The group of a queue's workers. If several could be theirs, the one furthest behind. */
  String workersGroup(QueueRef queue) {
    if (isKnown(queue)) {
      return name(queue);
    }
    return describe(queue).positions().entrySet().stream()
        .min(Map.Entry.comparingByValue(StreamGroups::compareIds))
        .map(Map.Entry::getKey)
        .orElse(name(queue));
  }

  /**
   * Like {@link #workersGroup}, but fails rather than guess: a wrong guess would run jobs twice.
   */
  String unambiguousGroup(QueueRef queue) {
    if (!isKnown(queue) && describe(queue).positions().size() > 1) {
      throw BrokerException.needsOperator(ambiguity(queue), null);
    }
    return workersGroup(queue);
  }

  private static String ambiguity(QueueRef queue) {
    return "Several groups read the stream %s, so its backlog cannot be reclaimed; set its `group` to the workers' own."
        .formatted(queue.name());
  }

  private static int compareIds(String one, String other) {
    return Arrays.compareUnsigned(parts(one), parts(other));
  }

  private static long[] parts(String id) {
    return Stream.of(id.split("-")).mapToLong(Long::parseUnsignedLong).toArray();
  }

  /** Joins as a worker. A stream with no group is unread, so the default start is its beginning. */
  void joinAsWorker(QueueRef queue) {
    boolean first = queue.start() == null && describe(queue).positions().isEmpty();
    join(first ? new QueueRef(queue.name(), queue.group(), "earliest") : queue);
  }

  Optional<Finding> check(QueueRef queue) {
    if (!isKnown(queue)) {
      return queue.equals(settings.topology().candidate()) && describe(queue).positions().size() > 1
          ? Optional.of(new Finding(Kind.WARNING, queue, ambiguity(queue)))
          : Optional.empty();
    }
    StreamInfo stream = describe(queue);
    if (stream.positions().containsKey(name(queue))) {
      return Optional.empty();
    }
    if (start(queue, stream) == null) {
      return Optional.of(new Finding(Kind.UNUSABLE, queue, whyCannotCreate(queue, stream)));
    }
    String missing = "The stream %s has no group %s.".formatted(queue.name(), name(queue));
    return isSource(queue)
        ? Optional.empty()
        : Optional.of(new Finding(Kind.MISSING, queue, missing));
  }

  /** Creates the group if it is missing. Fails if it is unclear where the group should start. */
  void join(QueueRef queue) {
    StreamInfo stream = describe(queue);
    if (!stream.positions().containsKey(name(queue))) {
      String start = start(queue, stream);
      if (start == null) {
        throw BrokerException.needsOperator(whyCannotCreate(queue, stream), null);
      }
      connection.call(CREATE.on(List.of(settings.key(queue))).arg(name(queue)).arg(start));
    }
  }

  /** A new group's start id; null if it could repeat or skip work, or break Symfony's producers. */
  private @Nullable String start(QueueRef queue, StreamInfo stream) {
    boolean others = !stream.positions().isEmpty();
    if (isSymfony() && others) {
      return null;
    }
    String start = queue.start();
    if (start == null) {
      boolean untouched = !others && (isSymfony() || stream.length() == 0);
      return untouched || !isSource(queue) ? "0" : null;
    }
    return switch (start) {
      case "earliest" -> "0";
      case "latest" -> "$";
      default -> stream.positions().get(start.replaceFirst("^group:", ""));
    };
  }

  private String whyCannotCreate(QueueRef queue, StreamInfo stream) {
    String problem = "The stream %s has no group %s".formatted(queue.name(), name(queue));
    if (stream.positions().isEmpty()) {
      return problem + " or any other; set `start` to earliest or latest.";
    }
    return problem
        + "; set `group` to the workers' own, from: "
        + String.join(", ", stream.positions().keySet())
        + (isSymfony()
            ? ". A second group would make Symfony's producers fail."
            : ". For a new group, set `start` to earliest, latest or group:NAME.");
  }

  private StreamInfo describe(QueueRef queue) {
    Response reply = connection.call(DESCRIBE.on(List.of(settings.key(queue))));
    Map<String, String> positions = new TreeMap<>();
    for (int i = 1; i < reply.size(); i += 2) {
      positions.put(reply.get(i).toString(), reply.get(i + 1).toString());
    }
    return new StreamInfo(reply.get(0).toLong(), positions);
  }

  private boolean isSymfony() {
    return settings.convention() == RedisConvention.SYMFONY;
  }

  private boolean isSource(QueueRef queue) {
    return queue.name().equals(settings.topology().source().name());
  }
}
