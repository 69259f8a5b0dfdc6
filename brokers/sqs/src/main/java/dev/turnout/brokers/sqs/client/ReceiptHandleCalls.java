package dev.turnout.brokers.sqs.client;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.BatchResultErrorEntry;
import software.amazon.awssdk.services.sqs.model.ChangeMessageVisibilityBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchRequestEntry;

/**
 * Deletes or hides one queue's messages by receipt handle. Each call returns the handles that
 * failed within a successful reply and are worth retrying, so not those that SQS no longer knows.
 */
public record ReceiptHandleCalls(SqsClient client, String url) {
  public Set<String> delete(List<String> handles) {
    List<DeleteMessageBatchRequestEntry> entries =
        IntStream.range(0, handles.size())
            .mapToObj(
                id ->
                    DeleteMessageBatchRequestEntry.builder()
                        .id(Integer.toString(id))
                        .receiptHandle(handles.get(id))
                        .build())
            .toList();
    return toRetry(
        handles, client.deleteMessageBatch(r -> r.queueUrl(url).entries(entries)).failed());
  }

  public Set<String> hide(List<String> handles, Duration time) {
    List<ChangeMessageVisibilityBatchRequestEntry> entries =
        IntStream.range(0, handles.size())
            .mapToObj(
                id ->
                    ChangeMessageVisibilityBatchRequestEntry.builder()
                        .id(Integer.toString(id))
                        .receiptHandle(handles.get(id))
                        .visibilityTimeout((int) time.toSeconds())
                        .build())
            .toList();
    return toRetry(
        handles,
        client.changeMessageVisibilityBatch(r -> r.queueUrl(url).entries(entries)).failed());
  }

  private static Set<String> toRetry(List<String> handles, List<BatchResultErrorEntry> failed) {
    return failed.stream()
        .filter(
            entry ->
                !Boolean.TRUE.equals(entry.senderFault())
                    || String.valueOf(entry.code()).contains("Throttl"))
        .map(entry -> handles.get(Integer.parseInt(entry.id())))
        .collect(Collectors.toSet());
  }
}
