package dev.turnout.messages.formats;

import dev.turnout.messages.Message;
import dev.turnout.messages.Reason;
import dev.turnout.messages.encoding.BodyDecoder;
import dev.turnout.messages.encoding.EncodedValue;
import dev.turnout.messages.encoding.JsonSelection;
import dev.turnout.messages.encoding.JsonValue;
import dev.turnout.messages.encoding.Scalars;
import dev.turnout.messages.encoding.UnreadableException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads Celery's task messages with JSON bodies, in protocol 1 or 2, bare or wrapped by Kombu. */
final class CeleryFormat implements FormatReader {
  private static final JsonSelection WRAPPER =
      JsonSelection.of(
          List.of(),
          "body",
          "headers.task",
          "headers.id",
          "headers.retries",
          "properties.body_encoding");
  private static final JsonSelection CALL =
      JsonSelection.of(List.of(), "0", "1", "2.chain", "2.callbacks", "2.errbacks", "2.chord");

  @Override
  public Envelope open(Message message) {
    String task = Scalars.usable(message.header("task"));
    if (task != null) {
      EncodedValue call = call(message.body());
      return protocol2(
          task, message.header("id"), message.header("retries"), call, EncodedValue.MISSING);
    }
    byte[] body = BodyDecoder.unpack(message.body());
    // On SQS the wrapper itself is in base64.
    EncodedValue outer = JsonValue.read(BodyDecoder.json(body), WRAPPER);
    if (outer.get("body").kind() != EncodedValue.Kind.STRING) {
      return protocol1(outer);
    }
    byte[] inner = outer.get("body").bytes();
    boolean base64 = "base64".equals(outer.get("properties").get("body_encoding").text());
    EncodedValue call = call(base64 ? BodyDecoder.fromBase64(inner) : inner);
    EncodedValue headers = outer.get("headers");
    task = headers.get("task").text();
    return task == null
        ? protocol1(call)
        : protocol2(task, headers.get("id").text(), headers.get("retries").text(), call, headers);
  }

  private static EncodedValue call(byte[] body) {
    try {
      return JsonValue.read(BodyDecoder.unpack(body), CALL);
    } catch (UnreadableException e) {
      // A pickled call still has its task and id in the headers.
      return EncodedValue.failing(e);
    }
  }

  /** The call is {@code [args, kwargs, embed]}. */
  private static Envelope protocol2(
      String task,
      @Nullable String id,
      @Nullable String retries,
      EncodedValue call,
      EncodedValue headers) {
    List<EncodedValue> roots = List.of();
    Reason obstacle;
    try {
      roots = roots(call.get("0"), call.get("1"));
      obstacle = frameworkReason(call.get("2"));
    } catch (UnreadableException e) {
      obstacle = e.reason();
    }
    return new Envelope(task, Scalars.usable(id), attempt(retries), obstacle, roots, headers);
  }

  private static Envelope protocol1(EncodedValue call) {
    String task = call.get("task").text();
    return new Envelope(
        task,
        call.get("id").text(),
        attempt(call.get("retries").text()),
        task == null ? Reason.UNREADABLE : frameworkReason(call),
        roots(call.get("args"), call.get("kwargs")),
        EncodedValue.MISSING);
  }

  private static @Nullable Integer attempt(@Nullable String retries) {
    return Scalars.count(Scalars.either(retries, "0"), 1);
  }

  private static List<EncodedValue> roots(EncodedValue args, EncodedValue kwargs) {
    List<EncodedValue> roots =
        new ArrayList<>(List.of(kwargs, EncodedValue.named("kwargs", kwargs)));
    PositionalArguments.addTo(roots, args);
    return roots;
  }

  private static @Nullable Reason frameworkReason(EncodedValue canvas) {
    if (canvas.get("chain").isSet()
        || canvas.get("callbacks").isSet()
        || canvas.get("errbacks").isSet()) {
      return Reason.CHAINED;
    }
    return canvas.get("chord").isSet() ? Reason.BATCHED : null;
  }
}
