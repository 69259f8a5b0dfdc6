package dev.turnout.brokers.beanstalkd.routing;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdProducer;
import dev.turnout.brokers.beanstalkd.client.Tube;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/**
 * Puts new jobs into one tube.
 *
 * @param shadow whether the tube is the route's shadow queue
 */
public record BeanstalkdSink(
    BeanstalkdProducer producer, QueueRef queue, boolean shadow, UnaryOperator<Message> outgoing)
    implements Sink {
  @Override
  public CompletableFuture<List<SendResult>> send(List<Message> messages) {
    SendResult marked = shadow ? mark() : SendResult.CONFIRMED;
    if (!(marked instanceof SendResult.Confirmed)) {
      SendResult refusal = new SendResult.Refused(SendResult.reasonOf(marked));
      return CompletableFuture.completedFuture(Collections.nCopies(messages.size(), refusal));
    }
    List<Send> sends =
        messages.stream().map(message -> new Send(outgoing.apply(message), queue)).toList();
    return CompletableFuture.completedFuture(producer.put(sends, 0));
  }

  /** Writes the shadow mark if missing. A server without a binlog loses it on every restart. */
  private SendResult mark() {
    Tube mark = Tube.of(queue).shadowMark();
    try {
      if (producer.hasDelayed(mark)) {
        return SendResult.CONFIRMED;
      }
    } catch (BrokerException e) {
      return new SendResult.Refused(String.valueOf(e.getMessage()));
    }
    Send job = new Send(PlainMessage.of("{}"), QueueRef.named(mark.name()));
    return producer.put(List.of(job), BeanstalkdProducer.NEVER_SECONDS).get(0);
  }

  @Override
  public void close() {
    producer.close();
  }
}
