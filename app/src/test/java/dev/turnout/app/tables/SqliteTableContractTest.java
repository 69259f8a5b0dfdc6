package dev.turnout.app.tables;

import dev.turnout.app.LatchContract;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;

class SqliteTableContractTest extends LatchContract {
  private static final BrokerFixture BROKER = new TableFixture(TestDatabase.Kind.SQLITE.create());

  @Override
  protected BrokerFixture broker() {
    return BROKER;
  }
}
