package dev.turnout.brokers.sqs.client;

import java.util.function.LongConsumer;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttribute;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;

/**
 * Lets a call wait for memory after a response's headers arrive and before its body is read. A
 * receive cannot limit its bytes, and each of many at once may bring ten messages of 1 MiB.
 */
public final class ResponseSizeGate implements ExecutionInterceptor {
  /** A callback that is given the response's length, and returns once there is room for it. */
  public static final ExecutionAttribute<LongConsumer> GATE =
      new ExecutionAttribute<>("TurnoutGate");

  @Override
  public void afterTransmission(Context.AfterTransmission context, ExecutionAttributes attributes) {
    LongConsumer gate = attributes.getAttribute(GATE);
    if (gate != null) {
      context
          .httpResponse()
          .firstMatchingHeader("Content-Length")
          .ifPresent(length -> gate.accept(Long.parseLong(length)));
    }
  }
}
