package dev.turnout.brokers.sqs.client;

import dev.turnout.brokers.QueueRef;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;

/** Finds queues and reads their attributes. Fails with the SDK's exceptions. */
public final class SqsQueueInspector {
  private final SqsClient client;
  private final Map<String, String> urls = new ConcurrentHashMap<>();

  public SqsQueueInspector(SqsClient client) {
    this.client = client;
  }

  public SqsClient client() {
    return client;
  }

  public Map<String, String> tags(QueueRef queue) {
    return client.listQueueTags(r -> r.queueUrl(url(queue))).tags();
  }

  public void tag(QueueRef queue, Map<String, String> tags) {
    client.tagQueue(r -> r.queueUrl(url(queue)).tags(tags));
  }

  /** A queue that is deleted and created again has the same URL, so it is looked up once. */
  public String url(QueueRef queue) {
    if (SqsQueueNames.isUrl(queue)) {
      return queue.name();
    }
    // Not computeIfAbsent: each waiting thread would sit out a timeout in turn.
    String url = urls.get(queue.name());
    if (url == null) {
      url = client.getQueueUrl(request -> request.queueName(queue.name())).queueUrl();
      urls.put(queue.name(), url);
    }
    return url;
  }

  /** Null when the queue does not exist. Fails with a {@link BrokerException}. */
  public @Nullable SqsQueueAttributes attributes(QueueRef queue) {
    String action = "GetQueueUrl";
    try {
      String url = url(queue);
      action = "GetQueueAttributes";
      return new SqsQueueAttributes(
          client
              .getQueueAttributes(r -> r.queueUrl(url).attributeNames(QueueAttributeName.ALL))
              .attributesAsStrings());
    } catch (RuntimeException e) {
      if (SqsErrors.isMissing(e)) {
        return null;
      }
      throw SqsErrors.of(action, queue, e);
    }
  }
}
