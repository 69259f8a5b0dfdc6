package dev.turnout.app.beanstalkd;

import dev.turnout.app.worker.WorkerContract;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.beanstalkd.Beanstalkd;
import dev.turnout.testkit.beanstalkd.BeanstalkdFixture;

class BeanstalkdWorkerTest extends WorkerContract {
  private static final BeanstalkdFixture BEANSTALKD = new BeanstalkdFixture(Beanstalkd.shared());

  @Override
  protected BrokerFixture broker() {
    return BEANSTALKD;
  }
}
