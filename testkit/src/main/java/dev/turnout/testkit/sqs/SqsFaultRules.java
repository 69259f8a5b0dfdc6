package dev.turnout.testkit.sqs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.testkit.sqs.FaultProxy.Reply;
import dev.turnout.testkit.sqs.FaultProxy.Rule;
import io.vertx.core.Future;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Ways in which SQS misbehaves, for a {@link FaultProxy}. */
public final class SqsFaultRules {
  private SqsFaultRules() {}

  public static Rule error(int status, String code) {
    return error(status, code, "Injected.");
  }

  public static Rule error(int status, String code, String message) {
    JsonObject body = JsonObject.of("__type", "com.amazonaws.sqs#" + code, "message", message);
    return call -> Future.succeededFuture(new Reply(status, body.toBuffer()));
  }

  public static Rule throttle() {
    return error(400, "RequestThrottled");
  }

  /** The server does what was asked, and the client never hears of it. */
  public static Rule loseReply() {
    return call -> call.forward().compose(reply -> Future.failedFuture("lost"));
  }

  public static Rule times(int count, Rule rule) {
    AtomicInteger left = new AtomicInteger(count);
    return call -> left.getAndDecrement() > 0 ? rule.answer(call) : call.forward();
  }

  /** Forwards each call, after adding its request to the list. */
  public static Rule record(List<JsonObject> requests) {
    return call -> {
      requests.add(call.json());
      return call.forward();
    };
  }

  /** Fails the chosen entries of a batch call inside a 200 reply, and forwards the others. */
  public static Rule failEntries(Predicate<JsonObject> chosen, String code, boolean senderFault) {
    return call -> {
      JsonArray passed = new JsonArray();
      JsonArray failed = new JsonArray();
      for (JsonObject entry : entries(call.json())) {
        if (chosen.test(entry)) {
          failed.add(
              JsonObject.of("Id", entry.getString("Id"), "Code", code, "SenderFault", senderFault));
        } else {
          passed.add(entry);
        }
      }
      Future<JsonObject> reply =
          passed.isEmpty()
              ? Future.succeededFuture(JsonObject.of("Successful", new JsonArray()))
              : call.forward(call.json().put("Entries", passed)).map(Reply::json);
      return reply.map(
          json -> {
            JsonArray all =
                Objects.requireNonNullElse(json.getJsonArray("Failed"), new JsonArray());
            return new Reply(200, json.put("Failed", all.addAll(failed)).toBuffer());
          });
    };
  }

  /** Counts a send as SQS does, in UTF-8 bytes and with attributes. ElasticMQ does neither. */
  public static Rule limitSize(int batchBytes, int messageBytes) {
    return call ->
        entries(call.json()).stream().mapToInt(SqsFaultRules::size).sum() > batchBytes
            ? error(400, "BatchRequestTooLong").answer(call)
            : failEntries(entry -> size(entry) > messageBytes, "InvalidParameterValue", true)
                .answer(call);
  }

  public static List<JsonObject> entries(JsonObject request) {
    return request.getJsonArray("Entries").stream().map(JsonObject.class::cast).toList();
  }

  private static int size(JsonObject entry) {
    JsonObject attributes = entry.getJsonObject("MessageAttributes", new JsonObject());
    int bytes = entry.getString("MessageBody").getBytes(UTF_8).length;
    for (String name : attributes.fieldNames()) {
      JsonObject value = attributes.getJsonObject(name);
      bytes +=
          (name + value.getString("DataType") + value.getString("StringValue", ""))
              .getBytes(UTF_8)
              .length;
      bytes += Base64.getDecoder().decode(value.getString("BinaryValue", "")).length;
    }
    return bytes;
  }
}
