package dev.turnout.router;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.Capabilities;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * A broker whose answers a test dictates, for the moments that a real one cannot be made to hit.
 */
final class ScriptedBroker implements Broker, BrokerSettings {
  final BlockingQueue<List<Message>> source = new LinkedBlockingQueue<>();
  final List<String> events = new CopyOnWriteArrayList<>();
  final AtomicInteger attempts = new AtomicInteger();
  volatile BiFunction<String, String, SendResult> answer = (queue, body) -> SendResult.CONFIRMED;
  volatile List<Finding> findings = List.of();
  volatile CompletableFuture<Void> shadowAnswers = CompletableFuture.completedFuture(null);
  volatile CompletableFuture<Void> liveAnswers = CompletableFuture.completedFuture(null);
  volatile long shadowDepth;
  volatile boolean held;
  volatile Boolean commits;
  volatile BrokerException fetchFailure;
  final AtomicInteger closedSources = new AtomicInteger();
  volatile BrokerException settlementFailure;

  void publish(String... bodies) {
    source.add(Stream.of(bodies).<Message>map(PlainMessage::of).toList());
  }

  private SendResult put(QueueRef queue, Message message) {
    String body = new String(message.body(), UTF_8).strip();
    SendResult result = answer.apply(queue.name(), body);
    if (result instanceof SendResult.Confirmed) {
      events.add(queue.name() + " " + body);
    }
    attempts.incrementAndGet();
    return result;
  }

  private Batch batchOf(List<Message> messages) {
    return new Batch() {
      @Override
      public List<Message> messages() {
        return messages;
      }

      @Override
      public CompletableFuture<List<SendResult>> send(List<Send> sends) {
        return liveAnswers.thenApply(
            now -> sends.stream().map(send -> put(send.destination(), send.message())).toList());
      }

      @Override
      public CompletableFuture<Boolean> settle() {
        events.add("settled");
        return settlementFailure != null
            ? CompletableFuture.failedFuture(settlementFailure)
            : CompletableFuture.completedFuture(commits == null || commits);
      }

      @Override
      public boolean stagesSends() {
        return commits != null;
      }
    };
  }

  @Override
  public Source source(QueueRef queue) {
    return new Source() {
      @Override
      public Batch fetch(Duration wait) {
        if (fetchFailure != null) {
          throw fetchFailure;
        }
        try {
          List<Message> messages = source.poll(wait.toMillis(), TimeUnit.MILLISECONDS);
          return messages == null ? null : batchOf(messages);
        } catch (InterruptedException e) {
          throw new BrokerException("Interrupted.", e);
        }
      }

      @Override
      public void hold() {}

      @Override
      public void stop() {}

      @Override
      public void close() {
        closedSources.incrementAndGet();
      }
    };
  }

  @Override
  public Sink sink(QueueRef queue) {
    return new Sink() {
      @Override
      public CompletableFuture<List<SendResult>> send(List<Message> messages) {
        return shadowAnswers.thenApply(
            now -> messages.stream().map(message -> put(queue, message)).toList());
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public List<Finding> check() {
    return findings;
  }

  @Override
  public QueueState probe(QueueRef queue) {
    return new QueueState(shadowDepth, null, null, null, null);
  }

  @Override
  public boolean isHeld(QueueRef queue) {
    return held;
  }

  @Override
  public void create(QueueRef queue) {
    throw new UnsupportedOperationException();
  }

  @Override
  public LatchSlot latch(QueueRef queue) {
    throw new UnsupportedOperationException();
  }

  @Override
  public DeadLetterReader openDeadLetters(QueueRef dlq) {
    throw new AssertionError("routing must not read dead letters");
  }

  @Override
  public Message restore(byte[] body, byte[] metadata) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Broker open() {
    return this;
  }

  @Override
  public String namespace() {
    return "scripted";
  }

  @Override
  public void close() {}

  @Override
  public Capabilities capabilities() {
    return Capabilities.EXACT_DEPTH;
  }

  @Override
  public Sink liveSink(QueueRef queue) {
    return sink(queue);
  }

  @Override
  public Source backlog(QueueRef queue) {
    return source(queue);
  }

  @Override
  public DeadLetterCounter deadLetterCounter(QueueRef dlq) {
    throw new AssertionError("routing counts no dead letters");
  }
}
