package dev.turnout.app.kafka;

import dev.turnout.app.LatchContract;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.kafka.KafkaFixture;

class KafkaContractTest extends LatchContract {
  @Override
  protected BrokerFixture broker() {
    return KafkaFixture.shared();
  }
}
