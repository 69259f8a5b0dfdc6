package dev.turnout.spring.effects;

import dev.turnout.spring.support.Instrumentation;
import dev.turnout.spring.support.Proxies;
import jakarta.jms.Destination;
import java.util.List;
import java.util.Map;
import org.aopalliance.intercept.MethodInvocation;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.core.MessageCreator;

/** Reports what a JmsTemplate sends as the effect {@code message}. */
final class JmsRecording {
  private JmsRecording() {}

  static void install(Instrumentation instrumentation, Effects effects) {
    instrumentation.clients(
        JmsTemplate.class,
        (template, name) ->
            Proxies.around(
                template,
                call ->
                    call.getMethod().getName().matches("send|convertAndSend")
                        ? effects.perform("message", () -> describe(template, call), call)
                        : effects.unrecorded(call)));
  }

  /** A MessageCreator needs a session, so its body is not known. */
  private static List<Map<String, Object>> describe(JmsTemplate template, MethodInvocation call) {
    Class<?> first = call.getMethod().getParameterTypes()[0];
    boolean named = first == String.class || first == Destination.class;
    Object payload = call.getArguments()[named ? 1 : 0];
    Object usual =
        template.getDefaultDestination() == null
            ? template.getDefaultDestinationName()
            : template.getDefaultDestination();
    return Effects.message(
        named ? call.getArguments()[0] : usual,
        null,
        payload instanceof MessageCreator ? null : payload);
  }
}
