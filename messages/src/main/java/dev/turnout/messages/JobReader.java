package dev.turnout.messages;

import dev.turnout.messages.encoding.EncodedValue;
import dev.turnout.messages.encoding.Scalars;
import dev.turnout.messages.encoding.UnreadableException;
import dev.turnout.messages.formats.Envelope;
import dev.turnout.messages.formats.FormatReader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a message's job type, id, attempt and key from where the layout says. Thread-safe. */
public final class JobReader {
  private final JobLayout layout;
  private final FormatReader format;

  public JobReader(JobLayout layout) {
    this.layout = layout;
    format = FormatReader.of(layout.format(), paths(layout));
  }

  /** Never throws: what cannot be read is null, and {@link Job#obstacle} says why. */
  public Job read(Message delivered) {
    Message message = delivered.content();
    Envelope envelope = open(message);
    String type = layout.type() == null ? envelope.type() : text(layout.type(), message, envelope);
    String id = layout.id() == null ? envelope.id() : text(layout.id(), message, envelope);
    if (id == null && layout.id() == null) {
      id = Scalars.usable(message.property("message_id"));
    }
    Reason obstacle = envelope.obstacle();
    Reason noKey = Reason.KEY_MISSING;
    String key = null;
    if (obstacle != null && !obstacle.needsFramework()) {
      // An unreadable framework job may be chained or unique, so a key in a header is not used.
      noKey = obstacle;
    } else {
      for (Locator locator : keyOf(type)) {
        try {
          EncodedValue value = find(locator, message, envelope);
          key = value.text();
          if (key != null) {
            return new Job(type, id, envelope.attempt(), key, obstacle);
          }
          noKey = noKey == Reason.KEY_MISSING ? whyNoKey(value) : noKey;
        } catch (UnreadableException e) {
          noKey = e.reason();
        }
      }
    }
    key = Scalars.usable(delivered.impliedKey());
    if (key != null) {
      return new Job(type, id, envelope.attempt(), key, null);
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
    try {
      return find(locator, message, envelope).text();
    } catch (UnreadableException e) {
      return null;
    }
  }

  private static EncodedValue find(Locator locator, Message message, Envelope envelope) {
    if (locator instanceof Locator.Field field) {
      return envelope.find(field.steps());
    }
    if (locator instanceof Locator.Header header) {
      String text = message.header(header.name());
      return text != null ? new Text(text) : envelope.headers().get(header.name());
    }
    String text = message.property(((Locator.Property) locator).name());
    return text != null ? new Text(text) : EncodedValue.MISSING;
  }

  private static List<List<String>> paths(JobLayout layout) {
    List<Locator> locators = new ArrayList<>(layout.key());
    layout.keyByType().values().forEach(locators::addAll);
    Stream.ofNullable(layout.id()).forEach(locators::add);
    Stream.ofNullable(layout.type()).forEach(locators::add);
    return locators.stream()
        .filter(Locator.Field.class::isInstance)
        .map(locator -> ((Locator.Field) locator).steps())
        .toList();
  }

  /** A header's or property's value. */
  private record Text(String scalar) implements EncodedValue {
    @Override
    public EncodedValue get(String step) {
      return MISSING;
    }

    @Override
    public Kind kind() {
      return Kind.STRING;
    }
  }
}
