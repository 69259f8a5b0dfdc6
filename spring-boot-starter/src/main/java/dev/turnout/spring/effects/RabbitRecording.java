package dev.turnout.spring.effects;

import dev.turnout.spring.support.Instrumentation;
import dev.turnout.spring.support.Proxies;
import java.util.Arrays;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitTemplate;

/** Reports what a RabbitTemplate sends as the effect {@code message}. */
final class RabbitRecording {
  private RabbitRecording() {}

  static void install(Instrumentation instrumentation, Effects effects) {
    instrumentation.clients(
        RabbitTemplate.class,
        (template, name) ->
            Proxies.around(
                template,
                call ->
                    call.getMethod().getName().matches("send|(correlationC|c)onvertAndSend")
                        ? send(template, call, effects)
                        : effects.unrecorded(call)));
  }

  private static @Nullable Object send(
      RabbitTemplate template, MethodInvocation call, Effects effects) throws Throwable {
    @Nullable Object[] arguments = call.getArguments();
    // Every overload takes [[exchange,] routing key,] payload.
    int names =
        (int)
            Arrays.stream(call.getMethod().getParameterTypes())
                .takeWhile(String.class::equals)
                .count();
    Object result =
        effects.perform(
            "message",
            () ->
                Effects.message(
                    names > 1 ? arguments[0] : template.getExchange(),
                    names > 0 ? arguments[names - 1] : template.getRoutingKey(),
                    arguments[names] instanceof Message message
                        ? message.getBody()
                        : arguments[names]),
            call);
    if (effects.isShadow() && arguments[arguments.length - 1] instanceof CorrelationData awaited) {
      awaited.getFuture().complete(new CorrelationData.Confirm(true, null));
    }
    return result;
  }
}
