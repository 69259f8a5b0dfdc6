package dev.turnout.brokers.rabbitmq;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A queue's flags and arguments. AMQP cannot read them, but the broker refuses a declaration that
 * differs and names one difference, so a few refusals reveal them all. Policies stay invisible.
 *
 * @param hidden why the declaration could not be read; the other components are then defaults
 */
record Declaration(
    @Nullable String hidden, boolean durable, boolean autoDelete, Map<String, Object> arguments) {
  static final String TYPE = "x-queue-type";
  static final String DEAD_LETTER_EXCHANGE = "x-dead-letter-exchange";
  static final String DEAD_LETTER_KEY = "x-dead-letter-routing-key";
  static final Declaration BLANK = new Declaration(true, false, Map.of());
  static final Declaration UNKNOWN = hiddenBecause("that takes the configure permission on it");
  private static final Declaration CUT_SHORT =
      hiddenBecause(
          "the broker cuts its answer short for names this long, so declare and compare the queues by hand");

  private static final int MOST_QUESTIONS = 30;
  private static final Pattern DIFFERENCE =
      Pattern.compile(
          "inequivalent arg '([^']+)' for .* but current is"
              + " (?:none|the value '(.*)' of type '(\\w+)'|'(.*)')",
          Pattern.DOTALL);

  /** Matches a reply cut off at 255 bytes. The argument's name comes first, and its value last. */
  private static final Pattern CUT =
      Pattern.compile(
          "inequivalent arg '([^']+)' for (?:.* but current is the value '([^']*)')?.*\\.\\.\\.",
          Pattern.DOTALL);

  Declaration(boolean durable, boolean autoDelete, Map<String, Object> arguments) {
    this(null, durable, autoDelete, arguments);
  }

  private static Declaration hiddenBecause(String reason) {
    return new Declaration(reason, true, false, Map.of());
  }

  boolean known() {
    return hidden == null;
  }

  /**
   * Finds an existing queue's declaration, by declaring it until the broker stops refusing.
   *
   * @param neighbours the queue names to try as its dead-letter routing key
   */
  static Declaration discover(Link link, String queue, List<String> neighbours) throws IOException {
    // No queue can be made with this type, in case the real one has just been deleted.
    Declaration guess = new Declaration(true, false, Map.of(TYPE, "unknown"));
    for (int i = 0; i < MOST_QUESTIONS && guess.known(); i++) {
      try {
        guess.declare(link, queue);
        return guess;
      } catch (IOException e) {
        Reply reply = Reply.in(e);
        if (!reply.isPreconditionFailure() && !reply.isForbidden()) {
          throw e;
        }
        Matcher cut = CUT.matcher(reply.detail());
        guess =
            cut.matches()
                ? guess.nextGuess(cut.group(1), cut.group(2), neighbours)
                : guess.correctedBy(reply.detail());
      }
    }
    return guess.known() ? UNKNOWN : guess;
  }

  /** Tries the usual values in turn when a reply was cut off. A wrong guess is just refused. */
  private Declaration nextGuess(String name, @Nullable String shown, List<String> neighbours) {
    if (name.equals("durable") || name.equals("auto_delete")) {
      return withFlag(name, !(name.equals("durable") ? durable : autoDelete));
    }
    if (shown != null) {
      boolean isName = name.equals(DEAD_LETTER_EXCHANGE) || name.equals(DEAD_LETTER_KEY);
      String type = isName ? "longstr" : shown.matches("true|false") ? "bool" : "long";
      return shown.equals(text(name)) ? CUT_SHORT : with(name, typed(shown, type));
    }
    List<?> usual =
        switch (name) {
          case TYPE -> List.of("classic", "quorum", "stream");
          case DEAD_LETTER_EXCHANGE -> List.of("");
          case DEAD_LETTER_KEY -> neighbours;
          case "x-overflow" -> List.of("reject-publish", "reject-publish-dlx", "drop-head");
          case "x-dead-letter-strategy" -> List.of("at-least-once", "at-most-once");
          case "x-single-active-consumer" -> List.of(true, false);
          default -> List.of();
        };
    Object tried = arguments.get(name);
    if (tried == null && name.equals(TYPE)) {
      return CUT_SHORT;
    }
    int next = tried == null ? 0 : usual.lastIndexOf(tried) + 1;
    if (next < usual.size()) {
      return with(name, usual.get(next));
    }
    return name.equals(TYPE) ? with(TYPE, null) : CUT_SHORT;
  }

  private Declaration correctedBy(String refusal) {
    Matcher difference = DIFFERENCE.matcher(refusal);
    if (!difference.matches()) {
      return UNKNOWN;
    }
    String name = difference.group(1);
    String text = difference.group(2) == null ? difference.group(4) : difference.group(2);
    if (name.equals("durable") || name.equals("auto_delete")) {
      return withFlag(name, Boolean.parseBoolean(text));
    }
    Declaration corrected;
    if (text != null) {
      corrected =
          with(name, typed(text, Objects.requireNonNullElse(difference.group(3), "longstr")));
    } else {
      corrected = with(name, name.equals(TYPE) && !"classic".equals(text(TYPE)) ? "classic" : null);
    }
    return corrected.equals(this) ? UNKNOWN : corrected;
  }

  private Declaration withFlag(String name, boolean flag) {
    return name.equals("durable")
        ? new Declaration(flag, autoDelete, arguments)
        : new Declaration(durable, flag, arguments);
  }

  private Declaration with(String argument, @Nullable Object value) {
    Map<String, Object> changed = new HashMap<>(arguments);
    changed.compute(argument, (name, old) -> value);
    return new Declaration(durable, autoDelete, Map.copyOf(changed));
  }

  private static Object typed(String text, String amqpType) {
    if (amqpType.equals("bool")) {
      return Boolean.parseBoolean(text);
    }
    return amqpType.equals("longstr") || !text.matches("-?\\d{1,18}") ? text : Long.valueOf(text);
  }

  void declare(Link link, String queue) throws IOException {
    link.call(channel -> channel.queueDeclare(queue, durable, false, autoDelete, arguments));
  }

  @Nullable String text(String argument) {
    return Objects.toString(arguments.get(argument), null);
  }

  boolean isClassic() {
    return known() && "classic".equals(arguments.getOrDefault(TYPE, "classic"));
  }

  boolean mayBeQuorum() {
    return !known() || "quorum".equals(text(TYPE));
  }

  boolean isBounded() {
    return arguments.containsKey("x-max-length") || arguments.containsKey("x-max-length-bytes");
  }

  boolean hasSingleActiveConsumer() {
    return "true".equals(text("x-single-active-consumer"));
  }
}
