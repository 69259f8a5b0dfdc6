package dev.turnout.brokers.redis.deadletters;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.redis.RedisConvention;
import dev.turnout.brokers.redis.RedisSettings;
import dev.turnout.brokers.redis.client.ListElement;
import dev.turnout.brokers.redis.client.LuaScript;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.redis.client.SidekiqKeys;
import dev.turnout.brokers.redis.routing.RedisStructure;
import dev.turnout.common.Json;
import dev.turnout.messages.Message;
import io.vertx.redis.client.Response;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Counts and reads one queue's jobs in Sidekiq's {@code dead} set, scored by time of death. */
public record SidekiqDeadSet(RedisConnection connection, SidekiqKeys keys)
    implements DeadLetterCounter {
  private static final LuaScript READ = LuaScript.of("sidekiq-dead");

  /** Keeps numbers as they were written. */
  private static final ObjectReader JSON =
      Json.MAPPER
          .reader()
          .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .without(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES);

  private static final List<String> FAILURE =
      List.of(
          "error_class",
          "error_message",
          "error_backtrace",
          "retry_count",
          "failed_at",
          "retried_at");

  public static boolean isNamedBy(RedisSettings settings, QueueRef dlq) {
    return settings.convention() == RedisConvention.SIDEKIQ && dlq.name().equals("dead");
  }

  public RedisDeadLetters.LetterKey letterKey() {
    return new RedisDeadLetters.LetterKey(List.of(keys.namespace() + "dead"), "set", this::letter);
  }

  private @Nullable DeadLetter letter(String id, byte[] member, String score) {
    try {
      if (!(JSON.readTree(member) instanceof ObjectNode job)
          || !job.path("queue").asText().equals(keys.queue())) {
        return null;
      }
      String reason =
          job.has("error_class")
              ? job.path("error_class").asText() + ": " + job.path("error_message").asText()
              : null;
      // retry_count is 0 after the first failure.
      Integer attempts = job.has("retry_count") ? job.path("retry_count").asInt() + 1 : null;
      Instant died = Instant.ofEpochMilli((long) (Double.parseDouble(score) * 1000));
      return new DeadLetter(
          id,
          new ListElement(Json.MAPPER.writeValueAsBytes(job.remove(FAILURE)), 0),
          died,
          reason,
          attempts);
    } catch (IOException notJson) {
      return null;
    }
  }

  @Override
  public Arrivals since(@Nullable String cursor) {
    Response reply =
        connection.call(
            READ.on(List.of(keys.namespace() + "dead"))
                .arg(Objects.requireNonNullElse(cursor, ""))
                .arg(keys.queue())
                .arg(RedisStructure.batchBytes() / 8));
    List<Message> messages =
        reply.get(2).stream().<Message>map(job -> new ListElement(job.toBytes(), 0)).toList();
    return new Arrivals(reply.get(1).toLong(), null, messages, reply.get(0).toString());
  }
}
