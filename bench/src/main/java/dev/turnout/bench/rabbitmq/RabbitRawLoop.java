package dev.turnout.bench.rabbitmq;

import com.rabbitmq.client.Channel;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import java.io.IOException;
import java.util.TreeSet;

/**
 * The peer that a careful programmer would write on amqp-client: two connections, {@code
 * mandatory}, asynchronous confirms and cumulative acks. It halts on any refusal.
 */
public final class RabbitRawLoop {
  static final int PREFETCH = 2000;

  private final Channel in;
  private final Channel out;

  /** Each delivery causes one publish, so its tag is also that publish's sequence number. */
  private final TreeSet<Long> confirmedEarly = new TreeSet<>();

  private long acknowledged;

  private RabbitRawLoop(int port) throws IOException {
    in = RabbitServer.connect(port).createChannel();
    out = RabbitServer.connect(port).createChannel();
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    new RabbitRawLoop(Integer.parseInt(arguments[0])).start();
    Thread.currentThread().join();
  }

  private void start() throws IOException {
    out.confirmSelect();
    out.addReturnListener(returned -> Runtime.getRuntime().halt(1));
    out.addConfirmListener(this::confirmed, (number, multiple) -> Runtime.getRuntime().halt(1));
    in.basicQos(PREFETCH);
    in.basicConsume(
        RabbitTrialQueues.SOURCE,
        (tag, delivery) -> {
          byte[] body = delivery.getBody();
          out.basicPublish(
              "", RabbitTrialQueues.destinationOf(body), true, delivery.getProperties(), body);
        },
        tag -> Runtime.getRuntime().halt(1));
  }

  private void confirmed(long number, boolean andEarlier) throws IOException {
    long finished = andEarlier ? Math.max(number, acknowledged) : acknowledged;
    confirmedEarly.add(number);
    while (!confirmedEarly.isEmpty() && confirmedEarly.first() <= finished + 1) {
      finished = Math.max(finished, confirmedEarly.pollFirst());
    }
    if (finished > acknowledged) {
      acknowledged = finished;
      in.basicAck(finished, true);
    }
  }
}
