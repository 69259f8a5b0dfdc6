package dev.turnout.app.redis;

import dev.turnout.app.LatchContract;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;

class RedisListContractTest extends LatchContract {
  private static final BrokerFixture BROKER = ListFixture.laravel(RedisServer.shared());

  @Override
  protected BrokerFixture broker() {
    return BROKER;
  }
}
