package dev.turnout.messages.formats;

import dev.turnout.messages.Message;
import dev.turnout.messages.Reason;
import dev.turnout.messages.encoding.BodyDecoder;
import dev.turnout.messages.encoding.EncodedValue;
import dev.turnout.messages.encoding.JsonSelection;
import dev.turnout.messages.encoding.JsonValue;
import dev.turnout.messages.encoding.Scalars;
import dev.turnout.messages.encoding.UnreadableException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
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
          "headers.group",
          "headers.eta",
          "headers.expires",
          "properties.body_encoding");
  private static final JsonSelection CALL =
      JsonSelection.of(List.of(), "0", "1", "2.chain", "2.callbacks", "2.errbacks", "2.chord");

  /**
   * A task in either protocol.
   *
   * @param fields the text of a header in protocol 2, and of a member of the call in protocol 1
   * @param headers those that Kombu kept inside the body
   */
  private record Task(
      Function<String, @Nullable String> fields,
      EncodedValue call,
      EncodedValue headers,
      boolean protocol2) {
    static Task protocol1(EncodedValue call) {
      return new Task(name -> call.get(name).text(), call, EncodedValue.MISSING, false);
    }

    @Nullable String field(String name) {
      return Scalars.usable(fields.apply(name));
    }
  }

  @Override
  public Envelope open(Message message) {
    Task task = unwrap(message);
    EncodedValue call = task.call();
    String name = task.field("task");
    List<EncodedValue> roots = List.of();
    Reason obstacle;
    try {
      // In protocol 2 the call is [args, kwargs, embed].
      roots =
          task.protocol2()
              ? roots(call.get("0"), call.get("1"))
              : roots(call.get("args"), call.get("kwargs"));
      obstacle = name == null ? Reason.UNREADABLE : frameworkReason(task);
    } catch (UnreadableException e) {
      obstacle = e.reason();
    }
    return new Envelope(
        name, task.field("id"), attempt(task.field("retries")), obstacle, roots, task.headers());
  }

  static TimeLimits timeLimits(Message message) {
    Task task = unwrap(message);
    return new TimeLimits(time(task.field("eta")), time(task.field("expires")));
  }

  /** A time with no offset is in UTC, as Celery takes it by default. */
  private static @Nullable Instant time(@Nullable String text) {
    if (text == null) {
      return null;
    }
    try {
      TemporalAccessor time = DateTimeFormatter.ISO_DATE_TIME.parse(text.replace(' ', 'T'));
      return time.isSupported(ChronoField.INSTANT_SECONDS)
          ? Instant.from(time)
          : LocalDateTime.from(time).toInstant(ZoneOffset.UTC);
    } catch (DateTimeException e) {
      return null;
    }
  }

  private static Task unwrap(Message message) {
    if (Scalars.usable(message.header("task")) != null) {
      return new Task(message::header, call(message.body()), EncodedValue.MISSING, true);
    }
    byte[] body = BodyDecoder.unpack(message.body());
    // On SQS the wrapper itself is in base64.
    EncodedValue outer = JsonValue.read(BodyDecoder.json(body), WRAPPER);
    if (outer.get("body").kind() != EncodedValue.Kind.STRING) {
      return Task.protocol1(outer);
    }
    byte[] inner = outer.get("body").bytes();
    boolean base64 = "base64".equals(outer.get("properties").get("body_encoding").text());
    EncodedValue call = call(base64 ? BodyDecoder.fromBase64(inner) : inner);
    EncodedValue headers = outer.get("headers");
    return headers.get("task").text() == null
        ? Task.protocol1(call)
        : new Task(name -> headers.get(name).text(), call, headers, true);
  }

  private static EncodedValue call(byte[] body) {
    try {
      return JsonValue.read(BodyDecoder.unpack(body), CALL);
    } catch (UnreadableException e) {
      // A pickled call still has its task and id in the headers.
      return EncodedValue.failing(e);
    }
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

  private static @Nullable Reason frameworkReason(Task task) {
    EncodedValue canvas = task.protocol2() ? task.call().get("2") : task.call();
    if (canvas.get("chain").isSet()
        || canvas.get("callbacks").isSet()
        || canvas.get("errbacks").isSet()) {
      return Reason.CHAINED;
    }
    return canvas.get("chord").isSet() || isAwaitedInGroup(task) ? Reason.BATCHED : null;
  }

  /** A group's caller waits until every member has stored its result, unless they store none. */
  private static boolean isAwaitedInGroup(Task task) {
    if (task.field("group") == null && (task.protocol2() || task.field("taskset") == null)) {
      return false;
    }
    String ignored = task.field("ignore_result");
    return !"true".equals(ignored) && !"1".equals(ignored);
  }
}
