package dev.turnout.messages;

import dev.turnout.messages.encoding.DeepPath;
import dev.turnout.messages.encoding.EncodedValue;
import dev.turnout.messages.encoding.Scalars;
import dev.turnout.messages.encoding.TextValue;
import dev.turnout.messages.encoding.UnreadableException;
import dev.turnout.messages.formats.Envelope;
import dev.turnout.messages.formats.FormatReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a message's job type, id, attempt and key from where the layout says. Thread-safe.
 *
 * <p>A key's text picks its bucket. So every path is tried for a plain value before any is tried
 * with {@link DeepPath}, and the body as it is before another view of it. A change that gives any
 * message another key needs a new {@link #KEY_READING}.
 */
public final class JobReader {
  /** Stored with a route's step, so that an ordered route hands over when it changes. */
  public static final int KEY_READING = 2;

  private final JobLayout layout;
  private final FormatReader format;
  private final boolean readsRecordKey;

  public JobReader(JobLayout layout) {
    this.layout = layout;
    format = FormatReader.of(layout.format(), layout.paths());
    readsRecordKey = layout.readsRecordKey();
  }

  /**
   * Never throws: what cannot be read is null, and {@link Job#obstacle} says why. It waits for a
   * schema that has not been asked for before.
   */
  public Job read(Message delivered) {
    try {
      return layout.schemas() == null
          ? readNow(delivered)
          : SchemaUnavailableException.awaiting(() -> readNow(delivered));
    } catch (SchemaUnavailableException e) {
      return withoutSchema(delivered);
    }
  }

  /** Like {@link #read}, but throws {@link SchemaUnavailableException} and never waits. */
  public Job readNow(Message delivered) {
    Message content = delivered.content();
    Schemas schemas = layout.schemas();
    Message message =
        schemas == null ? content : DecodedMessage.of(content, schemas, readsRecordKey);
    Job job = readAsIs(message);
    if (delivered.isTombstone()) {
      String implied =
          job.key() == null
              ? keyOfTombstone(schemas == null ? delivered : message, job.type())
              : null;
      return new Job(
          Scalars.either(job.type(), Job.TOMBSTONE),
          job.id(),
          job.attempt(),
          Scalars.either(job.key(), implied),
          implied == null ? job.obstacle() : null);
    }
    if (layout.format() != Format.JSON) {
      return job;
    }
    Message unframed = DecodedMessage.unframed(message);
    if (unframed != null) {
      Job inside = readAsIs(unframed);
      Job keyed = job.key() != null ? job : inside;
      return new Job(
          Scalars.either(job.type(), inside.type()),
          Scalars.either(job.id(), inside.id()),
          job.attempt(),
          keyed.key(),
          keyed.obstacle());
    }
    // A path may name a transport's wrapper too, as it must on a broker that does not remove it.
    boolean wrapped = job.obstacle() == Reason.KEY_MISSING && !content.equals(delivered);
    String key = wrapped ? readAsIs(delivered).key() : null;
    return key == null ? job : new Job(job.type(), job.id(), job.attempt(), key, null);
  }

  /**
   * A record key that is an object equals no field of the key's other records. But it usually
   * repeats that field, perhaps less deeply, as {@code id} for {@code after.id}.
   */
  private @Nullable String keyOfTombstone(Message tombstone, @Nullable String type) {
    for (Locator locator : keyOf(type)) {
      List<String> steps = locator instanceof Locator.Field field ? field.steps() : List.of();
      for (int from = 0; from < steps.size(); from++) {
        try {
          String key = inRecordKey(tombstone, steps.subList(from, steps.size())).text();
          if (key != null) {
            return key;
          }
        } catch (UnreadableException notJson) {
          break;
        }
      }
    }
    return Scalars.usable(tombstone.impliedKey());
  }

  /**
   * Asks for the message's schemas, and says why one is not there; null if none is worth a wait.
   */
  public @Nullable SchemaUnavailableException missingSchema(Message delivered) {
    Schemas schemas = layout.schemas();
    try {
      if (schemas != null) {
        DecodedMessage.requireSchemas(delivered.content(), schemas, readsRecordKey);
      }
      return null;
    } catch (SchemaUnavailableException e) {
      return e.why() == SchemaUnavailableException.Cause.UNUSABLE ? null : e;
    }
  }

  /** The job, perhaps without its type and id, if its key does not depend on its body; or null. */
  public @Nullable Job keyedOutsideBody(Message delivered) {
    Schemas schemas = layout.schemas();
    if (schemas == null || layout.key().isEmpty() || !layout.keyByType().isEmpty()) {
      return null;
    }
    try {
      Message message = DecodedMessage.ofKey(delivered.content(), schemas, readsRecordKey);
      Locator first = layout.key().get(0);
      return !(first instanceof Locator.Field) && text(first, message, open(message), false) != null
          ? readAsIs(message)
          : null;
    } catch (SchemaUnavailableException ofTheKey) {
      return null;
    }
  }

  /** The job of a message whose schema cannot be had. Its type may be pinned, so it has no key. */
  public Job withoutSchema(Message delivered) {
    Job outside = readAsIs(delivered.content());
    return new Job(outside.type(), outside.id(), outside.attempt(), null, Reason.UNREADABLE);
  }

  private Job readAsIs(Message message) {
    Envelope envelope = open(message);
    String type = layout.type() == null ? envelope.type() : text(layout.type(), message, envelope);
    String id = idOf(message, envelope);
    Reason obstacle = envelope.obstacle();
    Reason noKey = Reason.KEY_MISSING;
    // An unreadable framework job may be chained or unique, so a key in a header is not used.
    int passes = obstacle == null || obstacle.needsFramework() ? 2 : 0;
    for (int pass = 0; pass < passes; pass++) {
      boolean deep = pass > 0;
      for (Locator locator : keyOf(type)) {
        try {
          EncodedValue value = find(locator, message, envelope, deep);
          String key = value.text();
          if (key != null) {
            return new Job(type, id, envelope.attempt(), key, obstacle);
          }
          noKey = noKey == Reason.KEY_MISSING ? whyNoKey(value) : noKey;
        } catch (UnreadableException e) {
          noKey = deep && noKey != Reason.KEY_MISSING ? noKey : e.reason();
        }
      }
    }
    return new Job(type, id, envelope.attempt(), null, obstacle != null ? obstacle : noKey);
  }

  private Envelope open(Message message) {
    try {
      return format.open(message);
    } catch (UnreadableException e) {
      return new Envelope(null, null, null, e.reason(), List.of(), EncodedValue.MISSING);
    }
  }

  private @Nullable String idOf(Message message, Envelope envelope) {
    Locator locator = layout.id();
    if (locator == null) {
      return envelope.id() != null ? envelope.id() : Scalars.usable(message.property("message_id"));
    }
    return text(locator, message, envelope);
  }

  private List<Locator> keyOf(@Nullable String type) {
    return type == null || layout.keyByType().isEmpty()
        ? layout.key()
        : layout.keyByType().getOrDefault(type, layout.key());
  }

  private static Reason whyNoKey(EncodedValue value) {
    return switch (value.kind()) {
      case MISSING -> Reason.KEY_MISSING;
      case NULL -> Reason.KEY_NULL;
      case LIST, MAP -> Reason.KEY_NOT_SCALAR;
      case STRING, LITERAL -> "".equals(value.scalar()) ? Reason.KEY_NULL : Reason.UNREADABLE;
    };
  }

  private static @Nullable String text(Locator locator, Message message, Envelope envelope) {
    String plain = text(locator, message, envelope, false);
    return plain != null ? plain : text(locator, message, envelope, true);
  }

  private static @Nullable String text(
      Locator locator, Message message, Envelope envelope, boolean deep) {
    try {
      return find(locator, message, envelope, deep).text();
    } catch (UnreadableException e) {
      return null;
    }
  }

  private static EncodedValue find(
      Locator locator, Message message, Envelope envelope, boolean deep) {
    if (locator instanceof Locator.Field field) {
      return deep ? envelope.findDeep(field.steps()) : envelope.find(field.steps());
    }
    if (locator instanceof Locator.Header header) {
      String text = message.header(header.name());
      if (text != null) {
        return new TextValue(text);
      }
      EncodedValue inBody = envelope.headers().get(header.name());
      return deep ? inBody.unwrapped() : inBody;
    }
    if (locator instanceof Locator.RecordKeyField field) {
      return inRecordKey(message, field.steps());
    }
    String text = message.property(((Locator.Property) locator).name());
    return text != null ? new TextValue(text) : EncodedValue.MISSING;
  }

  private static EncodedValue inRecordKey(Message message, List<String> steps) {
    byte[] key = message.recordKey();
    if (key == null) {
      return EncodedValue.MISSING;
    }
    byte[] framed = SchemaFrame.jsonIn(key);
    return DeepPath.find(DeepPath.documentIn(framed != null ? framed : key), steps);
  }
}
