package dev.turnout.brokers.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ShutdownSignalException;

/** What the broker said as it closed a channel or connection. The code is 0 if it said nothing. */
record Reply(int code, String text) {
  static Reply in(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof ShutdownSignalException signal && !signal.isInitiatedByApplication()) {
        if (signal.getReason() instanceof AMQP.Channel.Close close) {
          return new Reply(close.getReplyCode(), close.getReplyText());
        }
        if (signal.getReason() instanceof AMQP.Connection.Close close) {
          return new Reply(close.getReplyCode(), close.getReplyText());
        }
      }
    }
    return new Reply(0, "");
  }

  /** Checks the text too, because a queue whose node is down gives the same code. */
  boolean isMissing() {
    return code == AMQP.NOT_FOUND && (text.contains("no queue") || text.contains("no exchange"));
  }

  boolean isForbidden() {
    return code == AMQP.ACCESS_REFUSED && text.contains("refused for user");
  }

  /** Whether the broker refused one request, and kept the connection. */
  boolean isAboutChannel() {
    return code >= AMQP.ACCESS_REFUSED && code <= AMQP.PRECONDITION_FAILED;
  }

  boolean isLocked() {
    return code == AMQP.RESOURCE_LOCKED;
  }

  boolean isPreconditionFailure() {
    return code == AMQP.PRECONDITION_FAILED;
  }

  /** The text without the code's name in front. */
  String detail() {
    return text.replaceFirst("^[A-Z_]+ - ", "");
  }
}
