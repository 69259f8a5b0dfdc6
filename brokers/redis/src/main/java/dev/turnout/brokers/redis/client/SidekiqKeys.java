package dev.turnout.brokers.redis.client;

/** The two parts of the key {@code NAMESPACEqueue:NAME}. */
public record SidekiqKeys(String namespace, String queue) {
  private static final String INFIX = "queue:";

  public static SidekiqKeys of(String key) {
    // A namespace may itself contain the infix, as `jobqueue:` does.
    int afterColon = (":" + key).indexOf(":" + INFIX);
    int at = afterColon >= 0 ? afterColon : key.indexOf(INFIX);
    return new SidekiqKeys(key.substring(0, at), key.substring(at + INFIX.length()));
  }
}
