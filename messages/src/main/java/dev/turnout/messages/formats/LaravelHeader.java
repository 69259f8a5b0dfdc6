package dev.turnout.messages.formats;

import dev.turnout.messages.Message;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The table in which Laravel's RabbitMQ driver counts attempts. It puts one on every message. */
public final class LaravelHeader {
  public static final String NAME = "laravel";

  private static final Pattern ATTEMPTS = Pattern.compile("\\battempts\\W{1,4}(\\d{1,9})\\b");

  private LaravelHeader() {}

  /** How many attempts have been made; null if that driver did not send the message. */
  public static @Nullable Integer attempts(Message message) {
    String table = message.header(NAME);
    if (table == null) {
      return null;
    }
    Matcher count = ATTEMPTS.matcher(table);
    return count.find() ? Integer.valueOf(count.group(1)) : null;
  }
}
