package dev.turnout.brokers.kafka.internal;

import dev.turnout.brokers.kafka.client.TransactionAdmin.OpenTransaction;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.admin.AbortTransactionSpec;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.KafkaAdminClient;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.internals.AbortTransactionHandler;
import org.apache.kafka.clients.admin.internals.AdminApiFuture;
import org.apache.kafka.clients.admin.internals.AdminApiHandler;
import org.apache.kafka.clients.admin.internals.AdminApiLookupStrategy;
import org.apache.kafka.clients.admin.internals.CoordinatorKey;
import org.apache.kafka.clients.admin.internals.CoordinatorStrategy;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.EndTxnResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.EndTxnRequest;
import org.apache.kafka.common.requests.EndTxnResponse;
import org.apache.kafka.common.requests.FindCoordinatorRequest.CoordinatorType;
import org.apache.kafka.common.requests.WriteTxnMarkersRequest;
import org.apache.kafka.common.utils.internals.LogContext;

/** Sends two requests that end a transaction, for which the admin client has no public method. */
final class EndTransactionRequests {
  private EndTransactionRequests() {}

  static KafkaFuture<?> writeMarker(Admin admin, OpenTransaction open, boolean commit)
      throws ReflectiveOperationException {
    return send(admin, open.partition(), marker(open, commit));
  }

  static KafkaFuture<?> abort(
      Admin admin, String id, TransactionDescription open, boolean epochPerTransaction)
      throws ReflectiveOperationException {
    return send(
        admin,
        CoordinatorKey.byTransactionalId(id),
        Abort.of(id, open.producerId(), open.producerEpoch(), epochPerTransaction));
  }

  /**
   * Builds both requests without sending them. A commit that became an abort would lose records.
   */
  static boolean work() throws NoSuchMethodException {
    invokeDriver();
    TopicPartition partition = new TopicPartition("topic", 0);
    AbstractRequest.Builder<?> commit =
        marker(new OpenTransaction(partition, 0, 0, 0, 0), true)
            .buildRequest(0, Set.of(partition))
            .iterator()
            .next()
            .request;
    Set<CoordinatorKey> keys = Set.of(CoordinatorKey.byTransactionalId("id"));
    Abort abort = Abort.of("id", 0, 0, true);
    AbstractResponse success = new EndTxnResponse(new EndTxnResponseData());
    return ((WriteTxnMarkersRequest.Builder) commit).data.markers().get(0).transactionResult()
        && !abort.buildRequest(0, keys).isEmpty()
        && !abort.handleResponse(Node.noNode(), keys, success).completedKeys.isEmpty();
  }

  private static AdminApiHandler<TopicPartition, Void> marker(
      OpenTransaction open, boolean commit) {
    AbortTransactionSpec spec =
        new AbortTransactionSpec(
            open.partition(), open.producerId(), (short) open.epoch(), open.coordinatorEpoch());
    return new AbortTransactionHandler(spec, new LogContext()) {
      @Override
      public WriteTxnMarkersRequest.Builder buildBatchedRequest(
          int broker, Set<TopicPartition> partitions) {
        WriteTxnMarkersRequest.Builder request = super.buildBatchedRequest(broker, partitions);
        request.data.markers().forEach(marker -> marker.setTransactionResult(commit));
        return request;
      }
    };
  }

  private record Abort(
      EndTxnRequest.Builder request, AdminApiLookupStrategy<CoordinatorKey> lookupStrategy)
      implements AdminApiHandler<CoordinatorKey, Errors> {
    static Abort of(String id, long producerId, int epoch, boolean epochPerTransaction) {
      EndTxnRequestData data =
          new EndTxnRequestData()
              .setTransactionalId(id)
              .setProducerId(producerId)
              .setProducerEpoch((short) epoch)
              .setCommitted(false);
      return new Abort(
          new EndTxnRequest.Builder(data, epochPerTransaction),
          new CoordinatorStrategy(CoordinatorType.TRANSACTION, new LogContext()));
    }

    @Override
    public String apiName() {
      return "endTransaction";
    }

    @Override
    public Collection<RequestAndKeys<CoordinatorKey>> buildRequest(
        int broker, Set<CoordinatorKey> keys) {
      return List.of(new RequestAndKeys<>(request, keys));
    }

    @Override
    public ApiResult<CoordinatorKey, Errors> handleResponse(
        Node broker, Set<CoordinatorKey> keys, AbstractResponse response) {
      CoordinatorKey key = keys.iterator().next();
      Errors error = ((EndTxnResponse) response).error();
      return switch (error) {
        case NONE, INVALID_TXN_STATE, PRODUCER_FENCED, INVALID_PRODUCER_EPOCH ->
            ApiResult.completed(key, error);
        case CONCURRENT_TRANSACTIONS, COORDINATOR_LOAD_IN_PROGRESS -> ApiResult.empty();
        case NOT_COORDINATOR, COORDINATOR_NOT_AVAILABLE -> ApiResult.unmapped(List.of(key));
        default -> ApiResult.failed(key, error.exception());
      };
    }
  }

  private static <K, V> KafkaFuture<V> send(Admin admin, K key, AdminApiHandler<K, V> handler)
      throws ReflectiveOperationException {
    AdminApiFuture.SimpleAdminApiFuture<K, V> answer = AdminApiFuture.forKeys(Set.of(key));
    invokeDriver().invoke(admin, handler, answer, null);
    return answer.get(key);
  }

  private static Method invokeDriver() throws NoSuchMethodException {
    Method invoke =
        KafkaAdminClient.class.getDeclaredMethod(
            "invokeDriver", AdminApiHandler.class, AdminApiFuture.class, Integer.class);
    invoke.setAccessible(true);
    return invoke;
  }
}
