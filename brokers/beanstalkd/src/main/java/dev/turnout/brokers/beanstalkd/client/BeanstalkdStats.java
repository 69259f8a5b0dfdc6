package dev.turnout.brokers.beanstalkd.client;

import java.net.ProtocolException;
import org.jspecify.annotations.Nullable;

/** The answer to a stats command: lines of {@code name: value}. */
public record BeanstalkdStats(String text) {
  /** Null when this version of the server has no such field. */
  public @Nullable String find(String name) {
    String label = "\n" + name + ": ";
    int start = text.indexOf(label);
    int end = start < 0 ? -1 : text.indexOf('\n', start + 1);
    return end < 0 ? null : text.substring(start + label.length(), end);
  }

  public long number(String name) throws ProtocolException {
    try {
      return Long.parseLong(String.valueOf(find(name)));
    } catch (NumberFormatException e) {
      throw new ProtocolException("its statistics lack " + name);
    }
  }
}
