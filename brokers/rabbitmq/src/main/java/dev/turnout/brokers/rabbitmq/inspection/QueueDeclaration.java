package dev.turnout.brokers.rabbitmq.inspection;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.brokers.rabbitmq.client.CloseReply;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A queue's flags and arguments. AMQP cannot read them, but the broker refuses a declaration that
 * differs and names one difference, so a few refusals reveal them all. Policies stay invisible.
 *
 * @param unknownReason why the declaration could not be read; the other components are then
 *     defaults
 */
public record QueueDeclaration(
    @Nullable String unknownReason,
    boolean durable,
    boolean autoDelete,
    Map<String, Object> arguments) {
  public static final String TYPE = "x-queue-type";
  public static final String DEAD_LETTER_EXCHANGE = "x-dead-letter-exchange";
  public static final String DEAD_LETTER_KEY = "x-dead-letter-routing-key";
  static final String RETRY_TYPE = "x-delayed-retry-type";
  static final String RETRY_MIN = "x-delayed-retry-min";
  static final String RETRY_MAX = "x-delayed-retry-max";

  public static final QueueDeclaration BLANK = new QueueDeclaration(true, false, Map.of());
  static final QueueDeclaration UNKNOWN =
      unknownBecause("that takes the configure permission on it");
  private static final QueueDeclaration CUT_SHORT =
      unknownBecause(
          "the broker cuts its answer short for names this long, so declare and compare the queues by hand");

  private static final int MOST_DECLARATIONS = 30;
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

  public QueueDeclaration(boolean durable, boolean autoDelete, Map<String, Object> arguments) {
    this(null, durable, autoDelete, arguments);
  }

  private static QueueDeclaration unknownBecause(String reason) {
    return new QueueDeclaration(reason, true, false, Map.of());
  }

  public boolean known() {
    return unknownReason == null;
  }

  /**
   * Finds an existing queue's declaration, by declaring it until the broker stops refusing.
   *
   * @param routeQueues the queue names to try as its dead-letter routing key
   */
  static QueueDeclaration discover(
      RabbitConnection connection, String queue, List<String> routeQueues) throws IOException {
    // No queue can be made with this type, in case the real one has just been deleted.
    QueueDeclaration guess = new QueueDeclaration(true, false, Map.of(TYPE, "unknown"));
    for (int i = 0; i < MOST_DECLARATIONS && guess.known(); i++) {
      try {
        guess.declare(connection, queue);
        return guess;
      } catch (IOException e) {
        CloseReply reply = CloseReply.in(e);
        if (!reply.isPreconditionFailure() && !reply.isForbidden()) {
          throw e;
        }
        Matcher cut = CUT.matcher(reply.detail());
        guess =
            cut.matches()
                ? guess.nextGuess(cut.group(1), cut.group(2), routeQueues)
                : guess.correctedBy(reply.detail());
      }
    }
    return guess.known() ? UNKNOWN : guess;
  }

  /** Tries the usual values in turn when a reply was cut off. A wrong guess is just refused. */
  private QueueDeclaration nextGuess(
      String name, @Nullable String shown, List<String> routeQueues) {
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
          case DEAD_LETTER_KEY -> routeQueues;
          case "x-overflow" -> List.of("reject-publish", "reject-publish-dlx", "drop-head");
          case "x-dead-letter-strategy" -> List.of("at-least-once", "at-most-once");
          case "x-delivery-limit" -> List.of(-1L);
          case RETRY_TYPE -> List.of("all", "failed", "returned", "disabled");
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

  private QueueDeclaration correctedBy(String refusal) {
    Matcher difference = DIFFERENCE.matcher(refusal);
    if (!difference.matches()) {
      return UNKNOWN;
    }
    String name = difference.group(1);
    String text = difference.group(2) == null ? difference.group(4) : difference.group(2);
    if (name.equals("durable") || name.equals("auto_delete")) {
      return withFlag(name, Boolean.parseBoolean(text));
    }
    QueueDeclaration corrected;
    if (text != null) {
      corrected =
          with(name, typed(text, Objects.requireNonNullElse(difference.group(3), "longstr")));
    } else {
      corrected = with(name, name.equals(TYPE) && !"classic".equals(text(TYPE)) ? "classic" : null);
    }
    return corrected.equals(this) ? UNKNOWN : corrected;
  }

  private QueueDeclaration withFlag(String name, boolean flag) {
    return name.equals("durable")
        ? new QueueDeclaration(flag, autoDelete, arguments)
        : new QueueDeclaration(durable, flag, arguments);
  }

  private QueueDeclaration with(String argument, @Nullable Object value) {
    Map<String, Object> changed = new HashMap<>(arguments);
    changed.compute(argument, (name, old) -> value);
    return new QueueDeclaration(durable, autoDelete, Map.copyOf(changed));
  }

  private static Object typed(String text, String amqpType) {
    if (amqpType.equals("bool")) {
      return Boolean.parseBoolean(text);
    }
    return amqpType.equals("longstr") || !text.matches("-?\\d{1,18}") ? text : Long.valueOf(text);
  }

  public void declare(RabbitConnection connection, String queue) throws IOException {
    connection.call(channel -> channel.queueDeclare(queue, durable, false, autoDelete, arguments));
  }

  @Nullable String text(String argument) {
    return Objects.toString(arguments.get(argument), null);
  }

  public boolean isClassic() {
    return known() && "classic".equals(arguments.getOrDefault(TYPE, "classic"));
  }

  public boolean mayBeQuorum() {
    return !known() || "quorum".equals(text(TYPE));
  }

  /** The longest that the queue holds back a returned message, which its count then leaves out. */
  public Duration retryDelay() {
    boolean delays = !"disabled".equals(arguments.getOrDefault(RETRY_TYPE, "disabled"));
    return delays
            && arguments.getOrDefault(RETRY_MAX, arguments.get(RETRY_MIN)) instanceof Number most
        ? Duration.ofMillis(most.longValue())
        : Duration.ZERO;
  }

  /** Whether a policy could add a retry delay, or a maximum that makes the declared one grow. */
  boolean leavesRetryDelayOpen() {
    boolean bounded = !retryDelay().isZero() && arguments.containsKey(RETRY_MAX);
    return mayBeQuorum() && !bounded && !"disabled".equals(text(RETRY_TYPE));
  }

  /** Leaves out the classic type, which a declaration need not name. */
  String argumentsAsJson() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    new TreeMap<>(arguments).forEach(json::putPOJO);
    return (isClassic() ? json.without(TYPE) : json).toString();
  }

  boolean isBounded() {
    return arguments.containsKey("x-max-length") || arguments.containsKey("x-max-length-bytes");
  }

  public boolean hasSingleActiveConsumer() {
    return "true".equals(text("x-single-active-consumer"));
  }
}
