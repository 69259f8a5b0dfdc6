package dev.turnout.brokers.kafka.internal;

import dev.turnout.brokers.kafka.client.TransactionAdmin;
import java.lang.reflect.InvocationTargetException;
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
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.EndTxnRequest;
import org.apache.kafka.common.requests.EndTxnResponse;
import org.apache.kafka.common.requests.FindCoordinatorRequest.CoordinatorType;
import org.apache.kafka.common.requests.WriteTxnMarkersRequest;
import org.apache.kafka.common.utils.internals.LogContext;

/** Sends two requests that end a transaction, for which the admin client has no public method. */
public final class EndTransactionRequests {
  private EndTransactionRequests() {}

  /** Writes a commit or abort marker to one partition. The client's own call can only abort. */
  public static KafkaFuture<Void> writeMarker(
      Admin admin, TransactionAdmin.OpenTransaction open, boolean commit) {
    AbortTransactionSpec spec =
        new AbortTransactionSpec(
            open.partition(), open.producerId(), (short) open.epoch(), open.coordinatorEpoch());
    return send(
        admin,
        open.partition(),
        new AbortTransactionHandler(spec, new LogContext()) {
          @Override
          public WriteTxnMarkersRequest.Builder buildBatchedRequest(
              int broker, Set<TopicPartition> partitions) {
            WriteTxnMarkersRequest.Builder request = super.buildBatchedRequest(broker, partitions);
            request.data.markers().forEach(marker -> marker.setTransactionResult(commit));
            return request;
          }
        });
  }

  /**
   * Aborts as the producer itself would, so it does nothing to a transaction that has ended.
   *
   * @param epochPerTransaction whether the cluster gives each transaction an epoch of its own
   */
  public static KafkaFuture<Errors> abort(
      Admin admin, String id, TransactionDescription open, boolean epochPerTransaction) {
    EndTxnRequestData data =
        new EndTxnRequestData()
            .setTransactionalId(id)
            .setProducerId(open.producerId())
            .setProducerEpoch((short) open.producerEpoch())
            .setCommitted(false);
    return send(
        admin,
        CoordinatorKey.byTransactionalId(id),
        new Abort(
            new EndTxnRequest.Builder(data, epochPerTransaction),
            new CoordinatorStrategy(CoordinatorType.TRANSACTION, new LogContext())));
  }

  private record Abort(
      EndTxnRequest.Builder request, AdminApiLookupStrategy<CoordinatorKey> lookupStrategy)
      implements AdminApiHandler<CoordinatorKey, Errors> {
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

  private static <K, V> KafkaFuture<V> send(Admin admin, K key, AdminApiHandler<K, V> handler) {
    AdminApiFuture.SimpleAdminApiFuture<K, V> answer = AdminApiFuture.forKeys(Set.of(key));
    try {
      Method invoke =
          KafkaAdminClient.class.getDeclaredMethod(
              "invokeDriver", AdminApiHandler.class, AdminApiFuture.class, Integer.class);
      invoke.setAccessible(true);
      invoke.invoke(admin, handler, answer, null);
      return answer.get(key);
    } catch (InvocationTargetException e) {
      throw new KafkaException(e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Turnout was built for another version of kafka-clients", e);
    }
  }
}
