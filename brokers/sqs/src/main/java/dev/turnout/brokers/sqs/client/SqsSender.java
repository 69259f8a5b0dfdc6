package dev.turnout.brokers.sqs.client;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.QueueAgeEstimator;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.BatchResultErrorEntry;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchResponse;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchResultEntry;

/** Sends any number of messages in full batch calls, many calls at once. */
public final class SqsSender implements AutoCloseable {
  private static final SendResult HELD_BACK =
      new SendResult.Refused("an earlier message of its group is not confirmed");
  private static final SendResult CLOSED = new SendResult.Refused("the sender is closed");
  private static final SendResult UNANSWERED = new SendResult.Unknown("SQS gave no result for it");
  private static final SendResult NOT_TEXT = new SendResult.Unfit("SQS carries only UTF-8 text");

  private final SqsClient client;
  private final SqsQueueInspector queues;
  private final Function<QueueRef, QueueAgeEstimator> ages;
  private final ExecutorService threads;

  /** A message's result is written by one call's thread, and read after that call's future. */
  private static final class Outgoing {
    final SqsMessage message;
    SendResult result = HELD_BACK;

    Outgoing(SqsMessage message) {
      this.message = message;
    }
  }

  public SqsSender(SqsClients clients, Function<QueueRef, QueueAgeEstimator> ages, int mostCalls) {
    this.ages = ages;
    client = clients.sending();
    queues = new SqsQueueInspector(clients.general());
    threads = SqsClients.threads("sqs-send", mostCalls);
  }

  public CompletableFuture<List<SendResult>> send(List<Send> sends) {
    List<Outgoing> all = new ArrayList<>(sends.size());
    Map<QueueRef, List<Outgoing>> byQueue = new HashMap<>();
    for (Send send : sends) {
      Outgoing outgoing = new Outgoing(SqsMessage.of(send.message()).revised(send.revision()));
      all.add(outgoing);
      if (send.message() instanceof SqsMessage || SdkMapper.isText(send.message().body())) {
        byQueue.computeIfAbsent(send.destination(), queue -> new ArrayList<>()).add(outgoing);
      } else {
        outgoing.result = NOT_TEXT;
      }
    }
    return allOf(byQueue.entrySet().stream().map(each -> sendTo(each.getKey(), each.getValue())))
        .thenApply(done -> all.stream().map(outgoing -> outgoing.result).toList());
  }

  private CompletableFuture<Void> sendTo(QueueRef queue, List<Outgoing> messages) {
    if (!SqsQueueNames.isFifo(queue)) {
      return sendConcurrently(queue, messages);
    }
    Map<String, Deque<Outgoing>> groups = new LinkedHashMap<>();
    for (Outgoing outgoing : messages) {
      groups.computeIfAbsent(outgoing.message.fifoGroup(), g -> new ArrayDeque<>()).add(outgoing);
    }
    CompletableFuture<Void> done = new CompletableFuture<>();
    sendInRounds(queue, groups.values(), done);
    return done;
  }

  /**
   * Sends to a FIFO queue. A call's entries fail one by one, so a later one could overtake a failed
   * one. Each round thus has one message per group, and a group stops at one that needs a retry.
   */
  private void sendInRounds(
      QueueRef queue, Collection<Deque<Outgoing>> groups, CompletableFuture<Void> done) {
    if (groups.isEmpty()) {
      done.complete(null);
      return;
    }
    CompletableFuture<Void> unused =
        sendConcurrently(queue, groups.stream().map(Deque::getFirst).toList())
            .whenComplete(
                (sent, failure) -> {
                  groups.removeIf(group -> !isFinal(group.removeFirst().result) || group.isEmpty());
                  sendInRounds(queue, groups, done);
                });
  }

  private static boolean isFinal(SendResult result) {
    return result instanceof SendResult.Confirmed || result instanceof SendResult.Unfit;
  }

  private CompletableFuture<Void> sendConcurrently(QueueRef queue, List<Outgoing> messages) {
    AtomicBoolean timedOut = new AtomicBoolean();
    return allOf(
        BatchPacker.pack(messages, outgoing -> outgoing.message.wireBytes()).stream()
            .map(entries -> start(queue, entries, timedOut)));
  }

  private CompletableFuture<Void> start(
      QueueRef queue, List<Outgoing> entries, AtomicBoolean timedOut) {
    try {
      return CompletableFuture.runAsync(() -> call(queue, entries, timedOut), threads);
    } catch (RejectedExecutionException closed) {
      entries.forEach(outgoing -> outgoing.result = CLOSED);
      return CompletableFuture.completedFuture(null);
    }
  }

  /**
   * @param timedOut set once a call has timed out, so that those queued behind it do not each wait
   *     as long
   */
  private void call(QueueRef queue, List<Outgoing> entries, AtomicBoolean timedOut) {
    entries.forEach(outgoing -> outgoing.result = UNANSWERED);
    if (timedOut.get()) {
      return;
    }
    try {
      SendMessageBatchResponse reply = request(queue, entries);
      ages.apply(queue).record(reply.successful().size(), System.nanoTime());
      for (SendMessageBatchResultEntry sent : reply.successful()) {
        entries.get(Integer.parseInt(sent.id())).result =
            new SendResult.Confirmed(sent.messageId());
      }
      for (BatchResultErrorEntry failed : reply.failed()) {
        entries.get(Integer.parseInt(failed.id())).result = SqsErrors.ofEntry(failed);
      }
    } catch (RuntimeException failure) {
      SendResult result = SqsErrors.ofCall(failure);
      if (result instanceof SendResult.Unfit && entries.size() > 1) {
        // Either the call was too long, or one entry spoiled it for the others.
        call(queue, entries.subList(0, entries.size() / 2), timedOut);
        call(queue, entries.subList(entries.size() / 2, entries.size()), timedOut);
        return;
      }
      if (SqsErrors.isTimeout(failure)) {
        timedOut.set(true);
      }
      entries.forEach(outgoing -> outgoing.result = result);
    }
  }

  private SendMessageBatchResponse request(QueueRef queue, List<Outgoing> messages) {
    String url = queues.url(queue);
    boolean fifo = SqsQueueNames.isFifo(queue);
    List<SendMessageBatchRequestEntry> entries =
        IntStream.range(0, messages.size())
            .mapToObj(id -> SdkMapper.entry(id, messages.get(id).message, fifo))
            .toList();
    return client.sendMessageBatch(request -> request.queueUrl(url).entries(entries));
  }

  private static CompletableFuture<Void> allOf(Stream<CompletableFuture<Void>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
  }

  @Override
  public void close() {
    threads.shutdown();
  }
}
