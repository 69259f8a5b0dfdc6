package dev.turnout.brokers.sqs.inspection;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.sqs.client.ReceiptHandleCalls;
import dev.turnout.brokers.sqs.client.SqsErrors;
import dev.turnout.brokers.sqs.client.SqsQueueInspector;
import dev.turnout.brokers.sqs.client.SqsQueueNames;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.ReceiveMessageRequest;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

/**
 * Finds out what the credentials may do, by calls that cannot succeed: SQS applies the policy
 * before it looks at the arguments. A router that may receive and send but not delete would repeat
 * every message without end. Each method gives one sentence for each permission that is lacking.
 */
public final class SqsPermissionCheck {
  private static final List<String> NO_HANDLE = List.of("turnout-permission-check");

  private final SqsClient client;
  private final SqsQueueInspector queues;
  private final Set<String> granted = ConcurrentHashMap.newKeySet();

  public SqsPermissionCheck(SqsQueueInspector queues) {
    this.client = queues.client();
    this.queues = queues;
  }

  public List<String> toConsume(QueueRef queue) {
    String url = queues.url(queue);
    ReceiptHandleCalls receipts = new ReceiptHandleCalls(client, url);
    Consumer<ReceiveMessageRequest.Builder> none =
        r -> r.queueUrl(url).maxNumberOfMessages(0).visibilityTimeout(0).waitTimeSeconds(0);
    return Stream.of(
            attempt("ReceiveMessage", queue, () -> client.receiveMessage(none)),
            attempt("DeleteMessage", queue, () -> receipts.delete(NO_HANDLE)),
            attempt(
                "ChangeMessageVisibility", queue, () -> receipts.hide(NO_HANDLE, Duration.ZERO)))
        .flatMap(List::stream)
        .toList();
  }

  public List<String> toSend(QueueRef queue) {
    List<SendMessageBatchRequestEntry> none = List.of();
    return attempt(
        "SendMessage",
        queue,
        () -> client.sendMessageBatch(r -> r.queueUrl(queues.url(queue)).entries(none)));
  }

  List<String> toTag(QueueRef queue) {
    return Stream.of(
            attempt("ListQueueTags", queue, () -> queues.tags(queue)),
            attempt("TagQueue", queue, () -> queues.tag(queue, Map.of())))
        .flatMap(List::stream)
        .toList();
  }

  private List<String> attempt(String action, QueueRef queue, Runnable call) {
    String permission = "sqs:" + action + " on " + SqsQueueNames.bare(queue);
    try {
      if (!granted.contains(permission)) {
        call.run();
      }
    } catch (AwsServiceException e) {
      if (SqsErrors.isDenied(e)) {
        return List.of("The AWS credentials lack " + permission + "; add it to their policy.");
      }
      // These say nothing of the policy, so the next check asks again. Other errors mean allowed.
      if (SqsErrors.isThrottling(e) || e.statusCode() / 100 == 5) {
        return List.of();
      }
    } catch (RuntimeException e) {
      throw SqsErrors.of(action, queue, e);
    }
    granted.add(permission);
    return List.of();
  }
}
