package dev.turnout.spring.effects;

import dev.turnout.spring.support.Instrumentation;
import dev.turnout.spring.support.Proxies;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.support.SendResult;
import org.springframework.messaging.Message;

/** Reports what a KafkaTemplate sends as the effect {@code message}. */
final class KafkaRecording {
  private KafkaRecording() {}

  static void install(Instrumentation instrumentation, Effects effects) {
    instrumentation.clients(
        KafkaTemplate.class,
        (template, name) ->
            Proxies.around(
                template,
                call ->
                    call.getMethod().getName().matches("send|sendDefault")
                        ? send(template, call, effects)
                        : effects.unrecorded(call)));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The proxy returns it to the caller.
  private static @Nullable Object send(
      KafkaTemplate<?, ?> template, MethodInvocation call, Effects effects) throws Throwable {
    Object result =
        effects.perform(
            "message",
            () -> {
              ProducerRecord<?, ?> record = record(template, call);
              return Effects.message(record.topic(), record.key(), record.value());
            },
            call);
    if (!effects.isShadow()) {
      return result;
    }
    ProducerRecord<?, ?> record = record(template, call);
    RecordMetadata nowhere =
        new RecordMetadata(new TopicPartition(record.topic(), 0), -1, 0, -1, 0, 0);
    return CompletableFuture.completedFuture(new SendResult<>(record, nowhere));
  }

  private static ProducerRecord<?, ?> record(KafkaTemplate<?, ?> template, MethodInvocation call) {
    @Nullable Object[] arguments = call.getArguments();
    boolean named = call.getMethod().getName().equals("send");
    if (named && arguments[0] instanceof ProducerRecord<?, ?> record) {
      return record;
    } else if (named && arguments[0] instanceof Message<?> message) {
      return template.getMessageConverter().fromMessage(message, template.getDefaultTopic());
    }
    // The other overloads take [topic,] [[partition, [timestamp,]] key,] value.
    int last = arguments.length - 1;
    return new ProducerRecord<>(
        named ? (String) arguments[0] : template.getDefaultTopic(),
        last > (named ? 1 : 0) ? arguments[last - 1] : null,
        arguments[last]);
  }
}
