package dev.turnout.bench.rabbitmq;

import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import io.vertx.rabbitmq.QueueOptions;
import io.vertx.rabbitmq.RabbitMQClient;
import io.vertx.rabbitmq.RabbitMQMessage;
import io.vertx.rabbitmq.RabbitMQOptions;
import io.vertx.rabbitmq.RabbitMQPublisher;
import io.vertx.rabbitmq.RabbitMQPublisherOptions;

/** The peer on vertx-rabbitmq-client: consume, publish with a confirm, then ack. */
public final class VertxWrapper extends VerticleBase {
  private final RabbitMQOptions options;

  private VertxWrapper(int port) {
    options = new RabbitMQOptions().setHost("127.0.0.1").setPort(port);
  }

  public static void main(String[] arguments) {
    Vertx.vertx().deployVerticle(new VertxWrapper(Integer.parseInt(arguments[0]))).await();
  }

  @Override
  public Future<?> start() {
    RabbitMQClient in = RabbitMQClient.create(vertx, options);
    RabbitMQClient out = RabbitMQClient.create(vertx, options);
    RabbitMQPublisher publisher =
        RabbitMQPublisher.create(vertx, out, new RabbitMQPublisherOptions());
    return Future.all(in.start(), out.start())
        .compose(connected -> publisher.start())
        .compose(started -> in.basicQos(RabbitRawLoop.PREFETCH))
        .compose(
            limited ->
                in.basicConsumer(RabbitTrialQueues.SOURCE, new QueueOptions().setAutoAck(false)))
        .map(consumer -> consumer.handler(message -> forward(message, publisher, in)));
  }

  private static void forward(RabbitMQMessage message, RabbitMQPublisher out, RabbitMQClient in) {
    String queue = RabbitTrialQueues.destinationOf(message.body().getBytes());
    out.publishConfirm("", queue, message.properties(), message.body())
        .compose(confirmed -> in.basicAck(message.envelope().getDeliveryTag(), false))
        .onFailure(failure -> Runtime.getRuntime().halt(1));
  }
}
