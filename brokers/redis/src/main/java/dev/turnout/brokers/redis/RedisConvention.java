package dev.turnout.brokers.redis;

import dev.turnout.messages.Format;

/** How a route's queues are kept in Redis: a framework's way, or a bare structure. */
public enum RedisConvention {
  LARAVEL("queues:"),
  SYMFONY(""),
  CELERY(""),
  SIDEKIQ("queue:"),
  LIST(""),
  STREAM(""),
  SORTED_SET("");

  private final String infix;

  RedisConvention(String infix) {
    this.infix = infix;
  }

  static RedisConvention of(Format format) {
    return switch (format) {
      case LARAVEL -> LARAVEL;
      case SYMFONY -> SYMFONY;
      case CELERY -> CELERY;
      case SIDEKIQ -> SIDEKIQ;
      case JSON, PHP -> LIST;
    };
  }

  boolean isStream() {
    return this == SYMFONY || this == STREAM;
  }

  /** A queue's main key. The framework's infix is added unless the prefix or name has it. */
  public String key(String prefix, String queue) {
    // Sidekiq's namespace ends in a colon, so `jobqueue:` is only a namespace. Laravel's prefix may
    // end in anything.
    boolean inPrefix =
        this == SIDEKIQ ? (":" + prefix).endsWith(":" + infix) : prefix.endsWith(infix);
    return prefix + (inPrefix || queue.contains(infix) ? "" : infix) + queue;
  }
}
