package dev.turnout.brokers.beanstalkd.client;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.turnout.brokers.QueueRef;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * A tube, or its buried jobs when written {@code NAME:buried} (a tube's name has no colon). The
 * constructor rejects illegal names, because names are written into protocol commands.
 */
public record Tube(String name, boolean buried) {
  private static final String BURIED = ":buried";
  private static final int LONGEST_NAME = 200;
  private static final Pattern NAME =
      Pattern.compile("(?!-)[A-Za-z0-9+/;.$_()-]{1," + LONGEST_NAME + "}");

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
    return companion("turnout-shadow.", "");
  }

  /** The tube that holds the latch for this one. */
  public Tube latch() {
    return companion("", ".turnout-latch");
  }

  /**
   * A name that leaves no room is replaced by its hash. Cutting it could give two tubes one name.
   */
  private Tube companion(String before, String after) {
    boolean fits = before.length() + name.length() + after.length() <= LONGEST_NAME;
    return new Tube(
        before + (fits ? name : UUID.nameUUIDFromBytes(name.getBytes(US_ASCII))) + after, false);
  }
}
