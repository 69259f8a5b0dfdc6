package dev.turnout.brokers.kafka.internal;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.kafka.client.TransactionAdmin.OpenTransaction;
import java.lang.reflect.InvocationTargetException;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;

/**
 * The router's only way into the non-public parts of kafka-clients; a worker never calls it. If
 * those parts have changed, each method throws a {@link BrokerException} for the operator.
 */
public final class ClientInternals {
  private static volatile boolean verified;

  private interface Use<T> {
    T run() throws ReflectiveOperationException;
  }

  private ClientInternals() {}

  /** Tries every use without I/O, so that a mismatch shows at the start and not in a recovery. */
  public static void verify() {
    if (!verified && !use(() -> NoAutoCreateMetadata.works() && EndTransactionRequests.work())) {
      throw mismatch(new IllegalStateException("it builds other requests than expected"));
    }
    verified = true;
  }

  /** A producer that never asks the broker to create a topic. */
  public static Producer<byte[], byte[]> producer(Map<String, Object> properties) {
    verify();
    return use(() -> NoAutoCreateMetadata.producer(properties));
  }

  /** Writes a commit or abort marker to one partition. The client's own call can only abort. */
  public static KafkaFuture<?> writeMarker(Admin admin, OpenTransaction open, boolean commit) {
    return use(() -> EndTransactionRequests.writeMarker(admin, open, commit));
  }

  /**
   * Aborts as the producer itself would, so it does nothing to a transaction that has ended.
   *
   * @param epochPerTransaction whether the cluster gives each transaction an epoch of its own
   */
  public static KafkaFuture<?> abort(
      Admin admin, String id, TransactionDescription open, boolean epochPerTransaction) {
    return use(() -> EndTransactionRequests.abort(admin, id, open, epochPerTransaction));
  }

  private static <T> T use(Use<T> use) {
    try {
      return use.run();
    } catch (InvocationTargetException e) {
      throw new KafkaException(e.getCause());
    } catch (ReflectiveOperationException | LinkageError e) {
      throw mismatch(e);
    }
  }

  private static BrokerException mismatch(Throwable cause) {
    return BrokerException.needsOperator(
        "The router was built for another version of kafka-clients (%s). Use the version that comes with Turnout."
            .formatted(cause),
        cause);
  }
}
