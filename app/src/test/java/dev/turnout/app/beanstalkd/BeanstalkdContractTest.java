package dev.turnout.app.beanstalkd;

import dev.turnout.app.LatchContract;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.beanstalkd.Beanstalkd;
import dev.turnout.testkit.beanstalkd.BeanstalkdFixture;

class BeanstalkdContractTest extends LatchContract {
  private static final BeanstalkdFixture BEANSTALKD = new BeanstalkdFixture(Beanstalkd.shared());

  @Override
  protected BrokerFixture broker() {
    return BEANSTALKD;
  }
}
