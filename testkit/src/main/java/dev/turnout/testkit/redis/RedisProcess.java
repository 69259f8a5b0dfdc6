package dev.turnout.testkit.redis;

/** A Redis server or a Sentinel, as something that can fail. */
public interface RedisProcess extends AutoCloseable {
  /** It still accepts connections, and answers nothing. */
  void freeze();

  void thaw();

  /** kill -9, until {@link #restart}. */
  void kill();

  /** Stops it if it runs, and starts it again with its files. */
  void restart();

  @Override
  void close();
}
