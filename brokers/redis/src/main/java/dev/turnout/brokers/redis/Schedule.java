package dev.turnout.brokers.redis;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.SendResult;
import dev.turnout.messages.Message;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Reads jobs from a sorted set, due or not, and moves them to another with their scores. */
final class Schedule {
  private static final Script READ = Script.of("set-page");
  private static final Script MOVE = Script.of("set-due", "set-move");

  private Schedule() {}

  /**
   * @param message makes a message from a member and its score
   */
  static Structure.Reader of(
      Link link,
      QueueRef queue,
      Function<QueueRef, String> key,
      BiFunction<byte[], String, Message> message) {
    return new Structure.Reader(
        limit ->
            members(
                link.call(
                    READ.on(List.of(key.apply(queue))).arg(limit).arg(Structure.batchBytes())),
                message),
        plan -> move(link, plan, key, false));
  }

  static List<Message> members(Response pairs, BiFunction<byte[], String, Message> message) {
    List<Message> members = new ArrayList<>();
    for (int i = 0; i < pairs.size(); i += 2) {
      Response body = pairs.get(i);
      String score = pairs.get(i + 1).toString();
      members.add(
          Unfetched.isDigest(body)
              ? Unfetched.of(body, score, 0)
              : message.apply(body.toBytes(), score));
    }
    return members;
  }

  static List<SendResult> move(
      Link link, Plan plan, Function<QueueRef, String> key, boolean onlyDue) {
    Request request =
        MOVE.on(plan.queues().stream().map(key).toList())
            .arg(System.currentTimeMillis())
            .arg(plan.targets())
            .arg(Script.flag(onlyDue));
    Unfetched.addBodies(request, plan.messages());
    return Plan.results(link.call(plan.withRevised(request)));
  }
}
