package dev.turnout.messages.formats;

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

  /** Null unless Horizon pushed the message. */
  public static @Nullable HorizonJob read(Message message) {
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
