package dev.turnout.brokers.redis.routing;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.redis.client.LuaScript;
import dev.turnout.brokers.redis.client.OversizedMessage;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.messages.Message;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Reads jobs from a sorted set, due or not, and moves them to another with their scores. */
final class ScheduledJobs {
  private static final LuaScript READ = LuaScript.of("set-page");
  private static final LuaScript MOVE = LuaScript.of("set-due", "set-move");

  private ScheduledJobs() {}

  /**
   * @param message makes a message from a member and its score
   */
  static RedisStructure.Reader of(
      RedisConnection connection,
      QueueRef queue,
      Function<QueueRef, String> key,
      BiFunction<byte[], String, Message> message) {
    return new RedisStructure.Reader(
        limit ->
            members(
                connection.call(
                    READ.on(List.of(key.apply(queue))).arg(limit).arg(RedisStructure.batchBytes())),
                message),
        plan -> move(connection, plan, key, false));
  }

  static List<Message> members(Response pairs, BiFunction<byte[], String, Message> message) {
    List<Message> members = new ArrayList<>();
    for (int i = 0; i < pairs.size(); i += 2) {
      Response body = pairs.get(i);
      String score = pairs.get(i + 1).toString();
      members.add(
          OversizedMessage.isDigest(body)
              ? OversizedMessage.of(body, score, 0)
              : message.apply(body.toBytes(), score));
    }
    return members;
  }

  static List<SendResult> move(
      RedisConnection connection, MovePlan plan, Function<QueueRef, String> key, boolean onlyDue) {
    Request request =
        MOVE.on(plan.queues().stream().map(key).toList())
            .arg(System.currentTimeMillis())
            .arg(plan.targets())
            .arg(LuaScript.flag(onlyDue));
    OversizedMessage.addBodies(request, plan.messages());
    return MovePlan.results(connection.call(plan.withRevised(request)));
  }
}
