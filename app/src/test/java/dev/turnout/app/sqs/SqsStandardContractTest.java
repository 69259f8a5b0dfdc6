package dev.turnout.app.sqs;

import dev.turnout.app.LatchContract;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.sqs.SqsFixture;

class SqsStandardContractTest extends LatchContract {
  private static final SqsFixture SQS = SqsFixture.standard();

  @Override
  protected BrokerFixture broker() {
    return SQS;
  }
}
