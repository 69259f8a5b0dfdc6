package dev.turnout.brokers.beanstalkd.client;

import dev.turnout.brokers.QueueRef;
import java.util.regex.Pattern;

/**
 * A tube, or its buried jobs when written {@code NAME:buried} (a tube's name has no colon). The
 * constructor rejects illegal names, because names are written into protocol commands.
 */
public record Tube(String name, boolean buried) {
  private static final String BURIED = ":buried";
  private static final Pattern NAME = Pattern.compile("(?!-)[A-Za-z0-9+/;.$_()-]{1,200}");

  public Tube {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "is not a tube's name; use up to 200 letters, digits and -+/;.$_(), with no - at the start");
    }
  }

  public static Tube of(QueueRef queue) {
    String name = queue.name();
    return name.endsWith(BURIED)
        ? new Tube(name.substring(0, name.length() - BURIED.length()), true)
        : new Tube(name, false);
  }

  /** The tube whose never-due job marks this tube as a shadow queue. */
  public Tube shadowMark() {
    String marked = "turnout-shadow." + name;
    return new Tube(marked.substring(0, Math.min(marked.length(), 200)), false);
  }
}
