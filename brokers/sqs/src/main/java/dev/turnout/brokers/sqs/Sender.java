package dev.turnout.brokers.sqs;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Send;
import dev.turnout.brokers.SendLog;
import dev.turnout.brokers.SendResult;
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
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchResponse;

/** Sends any number of messages in full batch calls, many calls at once. */
final class Sender implements AutoCloseable {
  private static final SendResult HELD_BACK =
      new SendResult.Refused("an earlier message of its group is not confirmed");
  private static final SendResult CLOSED = new SendResult.Refused("the sender is closed");
  private static final SendResult UNANSWERED = new SendResult.Unknown("SQS gave no result for it");
  private static final SendResult NOT_TEXT = new SendResult.Unfit("SQS carries only UTF-8 text");

  private final SqsClient client;
  private final Queues queues;
  private final Function<QueueRef, SendLog> logs;
  private final ExecutorService threads;

  /** A message's result is written by one call's thread, and read after that call's future. */
  private static final class Outgoing {
    final SqsMessage message;
    SendResult result = HELD_BACK;

    Outgoing(SqsMessage message) {
      this.message = message;
    }
  }

  Sender(Clients clients, Function<QueueRef, SendLog> logs, int mostCalls) {
    this.logs = logs;
    client = clients.sending();
    queues = new Queues(clients.general());
    threads = Clients.threads("sqs-send", mostCalls);
  }

  CompletableFuture<List<SendResult>> send(List<Send> sends) {
    List<Outgoing> all = new ArrayList<>(sends.size());
    Map<QueueRef, List<Outgoing>> byQueue = new HashMap<>();
    for (Send send : sends) {
      Outgoing outgoing = new Outgoing(SqsMessage.of(send.message()).revised(send.revision()));
      all.add(outgoing);
      if (send.message() instanceof SqsMessage || Wire.isText(send.message().body())) {
        byQueue.computeIfAbsent(send.destination(), queue -> new ArrayList<>()).add(outgoing);
      } else {
        outgoing.result = NOT_TEXT;
      }
    }
    return allOf(byQueue.entrySet().stream().map(each -> sendTo(each.getKey(), each.getValue())))
        .thenApply(done -> all.stream().map(outgoing -> outgoing.result).toList());
  }

  private CompletableFuture<Void> sendTo(QueueRef queue, List<Outgoing> messages) {
    if (!QueueNames.isFifo(queue)) {
      return atOnce(queue, messages);
    }
    Map<String, Deque<Outgoing>> groups = new LinkedHashMap<>();
    for (Outgoing outgoing : messages) {
      groups.computeIfAbsent(outgoing.message.fifoGroup(), g -> new ArrayDeque<>()).add(outgoing);
    }
    CompletableFuture<Void> done = new CompletableFuture<>();
    inWaves(queue, groups.values(), done);
    return done;
  }

  /**
   * Sends to a FIFO queue. A call's entries fail one by one, so a later one could overtake a failed
   * one. Each round thus has one message per group, and a group stops at one that needs a retry.
   */
  private void inWaves(
      QueueRef queue, Collection<Deque<Outgoing>> groups, CompletableFuture<Void> done) {
    if (groups.isEmpty()) {
      done.complete(null);
      return;
    }
    CompletableFuture<Void> unused =
        atOnce(queue, groups.stream().map(Deque::getFirst).toList())
            .whenComplete(
                (sent, failure) -> {
                  groups.removeIf(group -> !isFinal(group.removeFirst().result) || group.isEmpty());
                  inWaves(queue, groups, done);
                });
  }

  private static boolean isFinal(SendResult result) {
    return result instanceof SendResult.Confirmed || result instanceof SendResult.Unfit;
  }

  private CompletableFuture<Void> atOnce(QueueRef queue, List<Outgoing> messages) {
    AtomicBoolean silent = new AtomicBoolean();
    return allOf(
        Packer.pack(messages, outgoing -> outgoing.message.wireBytes()).stream()
            .map(entries -> start(queue, entries, silent)));
  }

  private CompletableFuture<Void> start(
      QueueRef queue, List<Outgoing> entries, AtomicBoolean silent) {
    try {
      return CompletableFuture.runAsync(() -> call(queue, entries, silent), threads);
    } catch (RejectedExecutionException closed) {
      entries.forEach(outgoing -> outgoing.result = CLOSED);
      return CompletableFuture.completedFuture(null);
    }
  }

  /**
   * @param silent set once a call has timed out, so that those queued behind it do not each wait as
   *     long
   */
  private void call(QueueRef queue, List<Outgoing> entries, AtomicBoolean silent) {
    entries.forEach(outgoing -> outgoing.result = UNANSWERED);
    if (silent.get()) {
      return;
    }
    try {
      SendMessageBatchResponse reply = request(queue, entries);
      logs.apply(queue).record(reply.successful().size(), System.nanoTime());
      reply
          .successful()
          .forEach(
              sent ->
                  entries.get(Integer.parseInt(sent.id())).result =
                      new SendResult.Confirmed(sent.messageId()));
      reply
          .failed()
          .forEach(
              failed -> entries.get(Integer.parseInt(failed.id())).result = Faults.ofEntry(failed));
    } catch (RuntimeException failure) {
      SendResult result = Faults.ofCall(failure);
      if (result instanceof SendResult.Unfit && entries.size() > 1) {
        // Either the call was too long, or one entry spoiled it for the others.
        call(queue, entries.subList(0, entries.size() / 2), silent);
        call(queue, entries.subList(entries.size() / 2, entries.size()), silent);
        return;
      }
      if (Faults.isTimeout(failure)) {
        silent.set(true);
      }
      entries.forEach(outgoing -> outgoing.result = result);
    }
  }

  private SendMessageBatchResponse request(QueueRef queue, List<Outgoing> messages) {
    String url = queues.url(queue);
    boolean fifo = QueueNames.isFifo(queue);
    List<SendMessageBatchRequestEntry> entries =
        IntStream.range(0, messages.size())
            .mapToObj(id -> Wire.entry(id, messages.get(id).message, fifo))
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
