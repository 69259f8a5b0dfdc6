package dev.turnout.bench.rabbitmq;

import com.rabbitmq.client.AMQP;
import dev.turnout.bench.Orders;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;

/** Fresh queues for one trial. */
final class RabbitTrialQueues implements AutoCloseable {
  static final String SOURCE = "orders";
  static final String LEGACY = "orders.legacy";
  static final String CANDIDATE = "orders.candidate";
  static final String SHADOW = "orders.shadow";
  static final String KEY_HEADER = "order_id";

  private static final List<String> ALL = List.of(SOURCE, LEGACY, CANDIDATE, SHADOW);

  private final RabbitFixture rabbit;

  RabbitTrialQueues(RabbitFixture rabbit) {
    this.rabbit = rabbit;
    ALL.forEach(rabbit::create);
  }

  static String destinationOf(byte[] body) {
    return Orders.isCandidate(Orders.keyIn(body)) ? CANDIDATE : LEGACY;
  }

  /** Persistent, and with the key in a header too, since Shovel cannot read a body. */
  static AMQP.BasicProperties properties(int number) {
    return new AMQP.BasicProperties.Builder()
        .deliveryMode(2)
        .contentType("application/json")
        .headers(Map.of(KEY_HEADER, Orders.key(number)))
        .build();
  }

  void fill(int messages, int bodyBytes) {
    rabbit.call(
        channel -> {
          for (int number = 0; number < messages; number++) {
            channel.basicPublish("", SOURCE, properties(number), Orders.body(number, bodyBytes));
          }
          return true;
        });
  }

  /** Waits, looking often enough to time a run by, until the queues' total depth is as wanted. */
  void awaitDepth(LongPredicate wanted, String... queues) {
    rabbit.call(
        channel -> {
          Waits.forThat("the depth of " + List.of(queues) + " is as wanted")
              .pollInterval(Duration.ofMillis(20))
              .until(
                  () -> {
                    long depth = 0;
                    for (String queue : queues) {
                      depth += channel.messageCount(queue);
                    }
                    return wanted.test(depth);
                  });
          return true;
        });
  }

  @Override
  public void close() {
    ALL.forEach(rabbit::delete);
  }
}
