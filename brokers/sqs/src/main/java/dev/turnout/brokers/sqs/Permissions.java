package dev.turnout.brokers.sqs;

import dev.turnout.brokers.QueueRef;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

/**
 * Finds out what the credentials may do, by calls that cannot succeed: SQS applies the policy
 * before it looks at the arguments. A router that may receive and send but not delete would repeat
 * every message without end. Each method gives one sentence for each permission that is lacking.
 */
final class Permissions {
  private static final List<String> NO_HANDLE = List.of("turnout-permission-check");

  private final SqsClient client;
  private final Queues queues;
  private final Set<String> granted = ConcurrentHashMap.newKeySet();

  Permissions(SqsClient client, Queues queues) {
    this.client = client;
    this.queues = queues;
  }

  List<String> toConsume(QueueRef queue) {
    String url = queues.url(queue);
    Receipts receipts = new Receipts(client, url);
    return Stream.of(
            attempt(
                "ReceiveMessage",
                queue,
                () ->
                    client.receiveMessage(
                        r ->
                            r.queueUrl(url)
                                .maxNumberOfMessages(0)
                                .visibilityTimeout(0)
                                .waitTimeSeconds(0))),
            attempt("DeleteMessage", queue, () -> receipts.delete(NO_HANDLE)),
            attempt(
                "ChangeMessageVisibility", queue, () -> receipts.hide(NO_HANDLE, Duration.ZERO)))
        .flatMap(List::stream)
        .toList();
  }

  List<String> toSend(QueueRef queue) {
    List<SendMessageBatchRequestEntry> none = List.of();
    return attempt(
        "SendMessage",
        queue,
        () -> client.sendMessageBatch(r -> r.queueUrl(queues.url(queue)).entries(none)));
  }

  List<String> toTag(QueueRef queue) {
    return Stream.of(
            attempt(
                "ListQueueTags",
                queue,
                () -> client.listQueueTags(r -> r.queueUrl(queues.url(queue)))),
            attempt(
                "TagQueue",
                queue,
                () -> client.tagQueue(r -> r.queueUrl(queues.url(queue)).tags(Map.of()))))
        .flatMap(List::stream)
        .toList();
  }

  private List<String> attempt(String action, QueueRef queue, Runnable call) {
    String permission = "sqs:" + action + " on " + QueueNames.bare(queue);
    try {
      if (!granted.contains(permission)) {
        call.run();
      }
    } catch (AwsServiceException e) {
      if (Faults.isDenied(e)) {
        return List.of("The AWS credentials lack " + permission + "; add it to their policy.");
      }
      // These say nothing of the policy, so the next check asks again. Other errors mean allowed.
      if (Faults.isThrottling(e) || e.statusCode() / 100 == 5) {
        return List.of();
      }
    } catch (RuntimeException e) {
      throw Faults.of(action, queue, e);
    }
    granted.add(permission);
    return List.of();
  }
}
