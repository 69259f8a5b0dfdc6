package dev.turnout.messages.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.messages.Message;
import dev.turnout.messages.encoding.EncodedValue;
import dev.turnout.messages.encoding.JsonSelection;
import dev.turnout.messages.encoding.JsonValue;
import dev.turnout.messages.encoding.Scalars;
import dev.turnout.messages.encoding.UnreadableException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job as Laravel Horizon's dashboard knows it.
 *
 * @param retryOf the id of the failed job that this one retries
 */
public record HorizonJob(String id, String name, @Nullable String retryOf, boolean silenced) {
  private static final JsonSelection FIELDS =
      JsonSelection.of(List.of(), "pushedAt", "uuid", "id", "displayName", "retry_of", "silenced");

  /**
   * The id under which a job takes effect once. After Horizon's Retry that is the new uuid, which a
   * PHP job passes to {@code Once}, while {@code messageId} stays the first one.
   */
  public static @Nullable String ownId(@Nullable String messageId, Message message) {
    HorizonJob job = mentions(message, "retry_of") ? read(message) : null;
    if (job == null || job.retryOf == null || messageId == null) {
      return messageId;
    }
    // Any other id is from a path that the route names.
    String first = JsonValue.read(message.body(), FIELDS).get("turnout_id").text();
    return messageId.equals(Scalars.either(first, job.retryOf)) ? job.id : messageId;
  }

  /** Far cheaper than parsing, and rules out most messages. */
  private static boolean mentions(Message message, String member) {
    return new String(message.body(), ISO_8859_1).contains(member);
  }

  /** Null unless Horizon pushed the message. */
  public static @Nullable HorizonJob read(Message message) {
    if (!mentions(message, "pushedAt")) {
      return null;
    }
    try {
      EncodedValue payload = JsonValue.read(message.body(), FIELDS);
      String id = Scalars.either(payload.get("uuid").text(), payload.get("id").text());
      return id == null || !payload.get("pushedAt").isSet()
          ? null
          : new HorizonJob(
              id,
              requireNonNullElse(payload.get("displayName").text(), ""),
              payload.get("retry_of").text(),
              payload.get("silenced").isSet());
    } catch (UnreadableException e) {
      return null;
    }
  }
}
