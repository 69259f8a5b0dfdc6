package dev.turnout.bench.rabbitmq;

import dev.turnout.bench.Orders;
import dev.turnout.bench.Processes;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A contender at work on the {@link RabbitTrialQueues}. */
record Router(@Nullable Server process, Runnable stop) implements AutoCloseable {
  static Router turnout(RabbitServer server, int mirror) {
    Turnout turnout =
        new Turnout()
            .configure(
                """
                routes:
                  %s:
                    broker: %s
                    source: %s
                    legacy: %s
                    candidate: %s
                    shadow: %s
                    key: order_id
                    share: %d
                    mirror: %d
                """
                    .formatted(
                        Orders.ROUTE,
                        server.url(),
                        RabbitTrialQueues.SOURCE,
                        RabbitTrialQueues.LEGACY,
                        RabbitTrialQueues.CANDIDATE,
                        RabbitTrialQueues.SHADOW,
                        Orders.SHARE,
                        mirror));
    Server process = Processes.turnout(turnout);
    return new Router(process, process::stop);
  }

  static Router peer(Class<?> main, RabbitServer server) {
    Server process = Processes.peer(main, Integer.toString(server.port()));
    return new Router(process, process::kill);
  }

  /** Shovel inside the broker, splitting 9 to 1 through a consistent-hash exchange. */
  static Router shovel(RabbitServer server, RabbitFixture rabbit) {
    rabbit.call(
        channel -> {
          Map<String, Object> byHeader = Map.of("hash-header", RabbitTrialQueues.KEY_HEADER);
          channel.exchangeDeclare("split", "x-consistent-hash", true, false, byHeader);
          channel.queueBind(RabbitTrialQueues.LEGACY, "split", "9");
          return channel.queueBind(RabbitTrialQueues.CANDIDATE, "split", "1");
        });
    String definition =
        """
        {"src-uri": "amqp://", "src-queue": "%s", "src-prefetch-count": %d,
         "dest-uri": "amqp://", "dest-exchange": "split", "ack-mode": "on-confirm"}"""
            .formatted(RabbitTrialQueues.SOURCE, RabbitRawLoop.PREFETCH);
    // The shovel is at work before the command ends.
    CompletableFuture<String> started =
        CompletableFuture.supplyAsync(
            () -> server.control("set_parameter", "shovel", "orders", definition));
    return new Router(
        null,
        () -> {
          started.join();
          server.control("clear_parameter", "shovel", "orders");
          rabbit.call(channel -> channel.exchangeDelete("split"));
        });
  }

  @Override
  public void close() {
    stop.run();
  }
}
