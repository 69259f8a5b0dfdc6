package dev.turnout.messages.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.messages.Message;
import dev.turnout.messages.Reason;
import dev.turnout.messages.encoding.BodyDecoder;
import dev.turnout.messages.encoding.ByteArrays;
import dev.turnout.messages.encoding.EncodedValue;
import dev.turnout.messages.encoding.JsonSelection;
import dev.turnout.messages.encoding.JsonValue;
import dev.turnout.messages.encoding.PhpMembers;
import dev.turnout.messages.encoding.PhpValue;
import dev.turnout.messages.encoding.Scalars;
import dev.turnout.messages.encoding.UnreadableException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads Laravel's JSON payload, which holds a serialized command or a string job's plain data. */
final class LaravelFormat implements FormatReader {
  /** The framework's jobs that carry the application's object, and the path to that object. */
  private static final Map<String, List<String>> WRAPPERS =
      Map.of(
          "Illuminate\\Events\\CallQueuedListener", List.of("data", "0"),
          "Illuminate\\Notifications\\SendQueuedNotifications", List.of("notification"),
          "Illuminate\\Mail\\SendQueuedMailable", List.of("mailable"),
          "Illuminate\\Broadcasting\\BroadcastEvent", List.of("event"));

  private static final String CONTEXT = "illuminate:log:context";
  private static final String UNIQUE_LOCK = "laravel_unique_job_key";
  private static final String UNIQUE_BY_HOOK = "turnout_unique";

  private static final byte[] DEBOUNCE_OWNER = "debounceOwner".getBytes(UTF_8);
  private static final byte[] CHAINED = "chained".getBytes(UTF_8);
  private static final byte[] CHAIN_CATCH = "chainCatchCallbacks".getBytes(UTF_8);
  private static final byte[] BATCH_ID = "batchId".getBytes(UTF_8);
  private static final byte[] LOCK_OWNER = "uniqueLockOwner".getBytes(UTF_8);
  private static final byte[] UNIQUE_ID = "uniqueId".getBytes(UTF_8);
  private static final byte[] UNIQUE_FOR = "uniqueFor".getBytes(UTF_8);
  private static final byte[] UNIQUE_LISTENER = "shouldBeUnique".getBytes(UTF_8);

  private static final JsonSelection FIELDS =
      JsonSelection.of(
          List.of(),
          "uuid",
          "id",
          "retry_of",
          "turnout_id",
          "attempts",
          "data.commandName",
          "data.command",
          "displayName",
          "job",
          UNIQUE_BY_HOOK,
          CONTEXT + ".hidden." + UNIQUE_LOCK);

  private static final JsonSelection DEADLINE = JsonSelection.of(List.of(), "retryUntil");

  @Override
  public Envelope open(Message message) {
    EncodedValue payload = JsonValue.read(BodyDecoder.unpack(message.body()), FIELDS);
    EncodedValue data = payload.get("data");
    String commandName = data.get("commandName").text();
    List<String> wrapped = commandName == null ? null : WRAPPERS.get(commandName);
    List<EncodedValue> roots = new ArrayList<>(4);
    Reason obstacle;
    try {
      if (commandName == null) {
        roots.add(data);
        roots.add(EncodedValue.named("data", data));
        obstacle = payload.get("job").kind() == EncodedValue.Kind.STRING ? null : Reason.UNREADABLE;
      } else {
        obstacle = openCommand(data.get("command").bytes(), wrapped, roots);
      }
    } catch (UnreadableException e) {
      obstacle = e.reason();
    }
    // Reachable only as `payload`, so that a job without an `id` is not keyed by the payload's.
    roots.add(EncodedValue.named("payload", LaravelContext.decodedIn(payload)));

    return new Envelope(
        commandName != null && wrapped == null ? commandName : displayName(payload),
        id(payload),
        attempt(message, payload),
        obstacle == null && holdsLock(payload) ? Reason.UNIQUE : obstacle,
        roots,
        EncodedValue.MISSING);
  }

  /**
   * Horizon's Retry gives a job a new uuid, and names the one before in {@code retry_of}. The hook
   * keeps the first in {@code turnout_id}, for a retry of a retry.
   */
  private static @Nullable String id(EncodedValue payload) {
    String retried = payload.get("retry_of").text();
    return retried != null
        ? Scalars.either(payload.get("turnout_id").text(), retried)
        : Scalars.either(payload.get("uuid").text(), payload.get("id").text());
  }

  private static @Nullable Integer attempt(Message message, EncodedValue payload) {
    Integer made = LaravelHeader.attempts(message);
    if (made != null) {
      return made + 1;
    }
    return Scalars.count(
        Scalars.either(message.property("attempts"), payload.get("attempts").text()), 1);
  }

  /** A worker fails the job unrun once its {@code retryUntil} has passed. */
  static TimeLimits timeLimits(Message message) {
    String seconds =
        JsonValue.read(BodyDecoder.unpack(message.body()), DEADLINE).get("retryUntil").text();
    return seconds != null && seconds.matches("[1-9]\\d{0,11}")
        ? new TimeLimits(null, Instant.ofEpochSecond(Long.parseLong(seconds) + 1))
        : TimeLimits.NONE;
  }

  private static @Nullable Reason openCommand(
      byte[] text, @Nullable List<String> wrapped, List<EncodedValue> roots) {
    // Laravel makes the same test, and decrypts whatever is not a serialized object.
    if (!ByteArrays.startsWith(text, 0, "O:")) {
      return ByteArrays.startsWith(text, 0, "eyJ") ? Reason.ENCRYPTED : Reason.UNREADABLE;
    }
    PhpValue command = PhpValue.read(text);
    if (wrapped != null) {
      EncodedValue inner = command;
      for (String step : wrapped) {
        inner = inner.get(step);
      }
      roots.add(inner);
    }
    roots.add(command);
    return frameworkReason(command);
  }

  /** Why only Laravel can run this job, as far as its properties show; otherwise null. */
  private static @Nullable Reason frameworkReason(PhpValue command) {
    Reason frameworkReason = null;
    for (PhpMembers members = command.members(); members.next(); ) {
      if (members.isNamed(CHAINED) || members.isNamed(CHAIN_CATCH)) {
        if (members.valueStartsWith("a:") && !members.valueStartsWith("a:0:")) {
          return Reason.CHAINED;
        }
      } else if (members.isNamed(BATCH_ID)) {
        // Laravel's batch ids are UUID strings. A number is a property of the application's own.
        frameworkReason = members.valueStartsWith("s:") ? Reason.BATCHED : frameworkReason;
      } else if (members.isNamed(DEBOUNCE_OWNER)) {
        frameworkReason = isOwned(members) ? Reason.DEBOUNCED : frameworkReason;
      } else if (members.isNamed(LOCK_OWNER)) {
        frameworkReason =
            frameworkReason == null && isOwned(members) ? Reason.UNIQUE : frameworkReason;
      } else if (frameworkReason == null
          && namesALock(members)
          && !members.valueStartsWith("N;")
          && !members.valueStartsWith("b:0;")) {
        frameworkReason = Reason.UNIQUE;
      }
    }
    return frameworkReason;
  }

  /** Every job has the owners' properties, which are empty unless it has taken that lock. */
  private static boolean isOwned(PhpMembers owner) {
    return owner.valueStartsWith("s:") && !owner.valueStartsWith("s:0:");
  }

  private static boolean namesALock(PhpMembers members) {
    return members.isNamed(UNIQUE_ID)
        || members.isNamed(UNIQUE_FOR)
        || members.isNamed(UNIQUE_LISTENER);
  }

  private static boolean holdsLock(EncodedValue payload) {
    return payload.get(UNIQUE_BY_HOOK).isSet()
        || LaravelLockKey.mayBeOwn(payload.get(CONTEXT).get("hidden").get(UNIQUE_LOCK), payload);
  }

  private static @Nullable String displayName(EncodedValue payload) {
    String handler = payload.get("job").text();
    return Scalars.either(
        payload.get("displayName").text(), handler == null ? null : handler.split("@", 2)[0]);
  }
}
