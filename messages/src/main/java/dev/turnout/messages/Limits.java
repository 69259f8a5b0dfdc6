package dev.turnout.messages;

/** What the reader refuses, so that no message costs more than a bounded time and memory. */
public final class Limits {
  /** A body, both as it arrived and decompressed. */
  public static final int BODY_BYTES = 16 << 20;

  /** Lists and objects inside one another. */
  static final int DEPTH = 512;

  /** A key, id or job type. */
  static final int TEXT_BYTES = 2048;

  private static final class Oversized {
    static final byte[] BODY = new byte[BODY_BYTES + 1];
  }

  private Limits() {}

  /** A body that readers refuse as too large, to stand for one that was not fetched. */
  public static byte[] oversizedBody() {
    return Oversized.BODY;
  }
}
