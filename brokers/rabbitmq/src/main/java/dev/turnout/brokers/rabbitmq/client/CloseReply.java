package dev.turnout.brokers.rabbitmq.client;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ShutdownSignalException;
import dev.turnout.common.Causes;

/** What the broker said as it closed a channel or connection. The code is 0 if it said nothing. */
public record CloseReply(int code, String text) {
  public static CloseReply in(Throwable failure) {
    for (Throwable cause : Causes.of(failure)) {
      if (cause instanceof ShutdownSignalException signal && !signal.isInitiatedByApplication()) {
        if (signal.getReason() instanceof AMQP.Channel.Close close) {
          return new CloseReply(close.getReplyCode(), close.getReplyText());
        }
        if (signal.getReason() instanceof AMQP.Connection.Close close) {
          return new CloseReply(close.getReplyCode(), close.getReplyText());
        }
      }
    }
    return new CloseReply(0, "");
  }

  /** Checks the text too, because a queue whose node is down gives the same code. */
  public boolean isMissing() {
    return code == AMQP.NOT_FOUND && (text.contains("no queue") || text.contains("no exchange"));
  }

  public boolean isForbidden() {
    return code == AMQP.ACCESS_REFUSED && text.contains("refused for user");
  }

  /** Whether the broker refused one request, and kept the connection. */
  public boolean isAboutChannel() {
    return code >= AMQP.ACCESS_REFUSED && code <= AMQP.PRECONDITION_FAILED;
  }

  public boolean isLocked() {
    return code == AMQP.RESOURCE_LOCKED;
  }

  public boolean isPreconditionFailure() {
    return code == AMQP.PRECONDITION_FAILED;
  }

  /** The text without the code's name in front. */
  public String detail() {
    return text.replaceFirst("^[A-Z_]+ - ", "");
  }
}
