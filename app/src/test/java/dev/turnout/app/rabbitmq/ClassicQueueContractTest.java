package dev.turnout.app.rabbitmq;

import dev.turnout.app.LatchContract;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;

class ClassicQueueContractTest extends LatchContract {
  private static final RabbitFixture CLASSIC = new RabbitFixture(RabbitServer.shared(), "classic");

  @Override
  protected BrokerFixture broker() {
    return CLASSIC;
  }
}
