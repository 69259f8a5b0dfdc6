package dev.turnout.messages.formats;

import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.messages.encoding.BodyDecoder;
import dev.turnout.messages.encoding.EncodedValue;
import dev.turnout.messages.encoding.JsonSelection;
import dev.turnout.messages.encoding.JsonValue;
import dev.turnout.messages.encoding.PhpValue;
import dev.turnout.messages.encoding.Scalars;
import dev.turnout.messages.encoding.UnreadableException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads JSON or {@code serialize()} text that follows no framework's format. */
final class PlainFormat implements FormatReader {
  private final boolean php;
  private final boolean pathsReadBody;
  private final JsonSelection selection;

  PlainFormat(Format format, List<List<String>> paths) {
    php = format == Format.PHP;
    pathsReadBody = !paths.isEmpty();
    selection = JsonSelection.of(paths, "message_id", "id", "job_type", "type");
  }

  @Override
  public Envelope open(Message message) {
    String id = Scalars.usable(message.property("message_id"));
    String type = Scalars.usable(message.property("type"));
    EncodedValue body = EncodedValue.MISSING;
    try {
      if (pathsReadBody || id == null || type == null) {
        byte[] bytes = BodyDecoder.unpack(message.body());
        body =
            php
                ? PhpValue.read(BodyDecoder.serialized(bytes))
                : JsonValue.read(BodyDecoder.json(bytes), selection);
      }
      id = id != null ? id : member(body, "message_id", "id");
      type =
          type != null
              ? type
              : Scalars.either(PhpValue.classOf(body), member(body, "job_type", "type"));
    } catch (UnreadableException e) {
      // An unreadable body is no error yet, since the key may be in a header.
      body = EncodedValue.failing(e);
    }
    return new Envelope(
        type != null ? type : Scalars.usable(message.header("type")),
        id != null ? id : Scalars.usable(message.header("message_id")),
        Scalars.count(message.header("x-attempt"), 0),
        null,
        List.of(body),
        EncodedValue.MISSING);
  }

  private static @Nullable String member(EncodedValue body, String name, String otherName) {
    String text = body.get(name).text();
    return text != null ? text : body.get(otherName).text();
  }
}
