package dev.turnout.messages;

import dev.turnout.messages.formats.SymfonyWrapper;

/**
 * How producers wrap a job in a message. A broker asks the format what it needs to know, and does
 * not test which one it is.
 */
public enum Format {
  JSON,
  LARAVEL,
  SYMFONY,
  PHP,
  CELERY,
  SIDEKIQ;

  /** Whether a consumer needs a message's headers to decode its body. */
  public boolean needsHeaders() {
    return this == SYMFONY;
  }

  /** The body to send where consumers read no headers. It holds the headers, if they are needed. */
  public byte[] selfContainedBody(Message message) {
    return needsHeaders() ? SymfonyWrapper.around(message) : message.body();
  }

  /** The table in which producers of this format usually keep their jobs. */
  public String usualTable() {
    return this == SYMFONY ? "messenger_messages" : "jobs";
  }
}
