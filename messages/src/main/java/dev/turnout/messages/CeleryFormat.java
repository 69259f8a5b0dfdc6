package dev.turnout.messages;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads Celery's task messages with JSON bodies, in protocol 1 or 2, bare or wrapped by Kombu. */
final class CeleryFormat implements FormatReader {
  private static final Selection WRAPPER =
      Selection.of(
          List.of(),
          "body",
          "headers.task",
          "headers.id",
          "headers.retries",
          "properties.body_encoding");
  private static final Selection CALL =
      Selection.of(List.of(), "0", "1", "2.chain", "2.callbacks", "2.errbacks", "2.chord");

  @Override
  public Envelope open(Message message) {
    String task = Scalars.usable(message.header("task"));
    if (task != null) {
      Value call = call(message.body());
      return protocol2(task, message.header("id"), message.header("retries"), call, Value.MISSING);
    }
    byte[] body = Bodies.unpack(message.body());
    // On SQS the wrapper itself is in base64.
    Value outer = JsonValue.read(Bodies.json(body), WRAPPER);
    if (outer.get("body").kind() != Value.Kind.STRING) {
      return protocol1(outer);
    }
    byte[] inner = outer.get("body").bytes();
    boolean base64 = "base64".equals(outer.get("properties").get("body_encoding").text());
    Value call = call(base64 ? Bodies.fromBase64(inner) : inner);
    Value headers = outer.get("headers");
    task = headers.get("task").text();
    return task == null
        ? protocol1(call)
        : protocol2(task, headers.get("id").text(), headers.get("retries").text(), call, headers);
  }

  private static Value call(byte[] body) {
    try {
      return JsonValue.read(Bodies.unpack(body), CALL);
    } catch (Unreadable e) {
      // A pickled call still has its task and id in the headers.
      return Value.failing(e);
    }
  }

  /** The call is {@code [args, kwargs, embed]}. */
  private static Envelope protocol2(
      String task, @Nullable String id, @Nullable String retries, Value call, Value headers) {
    List<Value> roots = List.of();
    Reason obstacle;
    try {
      roots = roots(call.get("0"), call.get("1"));
      obstacle = duty(call.get("2"));
    } catch (Unreadable e) {
      obstacle = e.reason();
    }
    return new Envelope(task, Scalars.usable(id), attempt(retries), obstacle, roots, headers);
  }

  private static Envelope protocol1(Value call) {
    String task = call.get("task").text();
    return new Envelope(
        task,
        call.get("id").text(),
        attempt(call.get("retries").text()),
        task == null ? Reason.UNREADABLE : duty(call),
        roots(call.get("args"), call.get("kwargs")),
        Value.MISSING);
  }

  private static @Nullable Integer attempt(@Nullable String retries) {
    return Scalars.count(Scalars.either(retries, "0"), 1);
  }

  private static List<Value> roots(Value args, Value kwargs) {
    List<Value> roots = new ArrayList<>(List.of(kwargs, Value.named("kwargs", kwargs)));
    Arguments.addTo(roots, args);
    return roots;
  }

  private static @Nullable Reason duty(Value canvas) {
    if (canvas.get("chain").isSet()
        || canvas.get("callbacks").isSet()
        || canvas.get("errbacks").isSet()) {
      return Reason.CHAINED;
    }
    return canvas.get("chord").isSet() ? Reason.BATCHED : null;
  }
}
