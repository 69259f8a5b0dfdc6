package dev.turnout.messages;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads JSON or {@code serialize()} text that follows no framework's format. */
final class PlainFormat implements FormatReader {
  private final boolean php;
  private final boolean pathsReadBody;
  private final Selection selection;

  PlainFormat(Format format, List<List<String>> paths) {
    php = format == Format.PHP;
    pathsReadBody = !paths.isEmpty();
    selection = Selection.of(paths, "message_id", "id", "job_type", "type");
  }

  @Override
  public Envelope open(Message message) {
    String id = Scalars.usable(message.property("message_id"));
    String type = Scalars.usable(message.property("type"));
    Value body = Value.MISSING;
    try {
      if (pathsReadBody || id == null || type == null) {
        byte[] bytes = Bodies.unpack(message.body());
        body =
            php
                ? PhpValue.read(Bodies.serialized(bytes))
                : JsonValue.read(Bodies.json(bytes), selection);
      }
      id = id != null ? id : member(body, "message_id", "id");
      type =
          type != null
              ? type
              : Scalars.either(PhpValue.classOf(body), member(body, "job_type", "type"));
    } catch (Unreadable e) {
      // An unreadable body is no error yet, since the key may be in a header.
      body = Value.failing(e);
    }
    return new Envelope(
        type != null ? type : Scalars.usable(message.header("type")),
        id != null ? id : Scalars.usable(message.header("message_id")),
        Scalars.count(message.header("x-attempt"), 0),
        null,
        List.of(body),
        Value.MISSING);
  }

  private static @Nullable String member(Value body, String name, String otherName) {
    String text = body.get(name).text();
    return text != null ? text : body.get(otherName).text();
  }
}
