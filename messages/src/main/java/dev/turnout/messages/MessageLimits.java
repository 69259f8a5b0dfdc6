package dev.turnout.messages;

/** Size limits for reading messages, which bound the time and memory that one can cost. */
public final class MessageLimits {
  /** The largest body, both as it arrived and decompressed. */
  public static final int BODY_BYTES = 16 << 20;

  /** The deepest nesting of lists and objects. */
  public static final int DEPTH = 512;

  /** The longest key, id or job type. */
  public static final int TEXT_BYTES = 2048;

  private static final class Oversized {
    static final byte[] BODY = new byte[BODY_BYTES + 1];
  }

  private MessageLimits() {}

  /** A placeholder for a body that was too large to fetch. Readers refuse it as too large. */
  public static byte[] oversizedBody() {
    return Oversized.BODY;
  }
}
