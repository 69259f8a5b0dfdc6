package dev.turnout.brokers.redis.routing;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.messages.Message;
import dev.turnout.messages.MessageEdit;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import io.vertx.redis.client.ResponseType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Where some of a batch's messages go, in the form that the move scripts take.
 *
 * @param queues the source, then each destination once
 * @param targets for each message, its destination's index in {@code queues}; 0 removes it
 * @param batchSize how many messages were read together
 * @param revised replacement bodies, by the message's index in {@code messages}
 */
public record MovePlan(
    List<QueueRef> queues,
    List<Message> messages,
    byte[] targets,
    int batchSize,
    Map<Integer, byte[]> revised) {

  private static final SendResult WRONG_TYPE =
      new SendResult.Refused("its key holds another type of value");
  private static final SendResult DUPLICATE_MEMBER =
      new SendResult.Refused("the sorted set already holds an identical member");

  private static final SendResult TOO_WIDE =
      new SendResult.Unfit("it has more than 3,950 fields, which a script cannot add");

  static MovePlan sending(QueueRef source, List<Send> sends, int batchSize) {
    List<QueueRef> destinations = new ArrayList<>();
    byte[] targets = new byte[sends.size()];
    Map<Integer, byte[]> revised = new HashMap<>();
    for (int i = 0; i < targets.length; i++) {
      MessageEdit revision = sends.get(i).revision();
      if (revision != null) {
        revised.put(i, revision.body());
      }
      QueueRef destination = sends.get(i).destination();
      int place = destinations.indexOf(destination);
      if (place < 0) {
        place = destinations.size();
        destinations.add(destination);
      }
      targets[i] = (byte) (place + 1);
    }
    destinations.add(0, source);
    return new MovePlan(
        destinations, sends.stream().map(Send::message).toList(), targets, batchSize, revised);
  }

  static MovePlan removing(QueueRef source, List<Message> messages, int batchSize) {
    return new MovePlan(List.of(source), messages, new byte[messages.size()], batchSize, Map.of());
  }

  /** Ends a script's arguments with the revised bodies, for {@code take_revised}. */
  Request withRevised(Request request) {
    return withRevised(request, 0, messages.size());
  }

  /** The same, for a script that is given only the messages in this range of indexes. */
  public Request withRevised(Request request, int from, int to) {
    List<Integer> places = revised.keySet().stream().filter(at -> at >= from && at < to).toList();
    places.forEach(at -> request.arg(at - from + 1).arg(revised.get(at)));
    return request.arg(places.size());
  }

  /** Reads a script's answers, which {@code common.lua} defines. */
  public static List<SendResult> results(Response reply) {
    List<SendResult> results = new ArrayList<>(reply.size());
    for (Response answer : reply) {
      results.add(
          answer.type() == ResponseType.BULK
              ? new SendResult.Confirmed(answer.toString())
              : switch (answer.toInteger()) {
                case 1 -> SendResult.CONFIRMED;
                case 0 -> SendResult.GONE;
                case -1 -> WRONG_TYPE;
                case -2 -> DUPLICATE_MEMBER;
                default -> TOO_WIDE;
              });
    }
    return results;
  }
}
