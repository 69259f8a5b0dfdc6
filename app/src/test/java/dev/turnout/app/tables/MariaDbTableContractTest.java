package dev.turnout.app.tables;

import dev.turnout.app.LatchContract;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;

class MariaDbTableContractTest extends LatchContract {
  private static final BrokerFixture BROKER =
      new TableFixture(TestDatabase.Kind.MARIADB.create(), TableFixture.Shape.OWN);

  @Override
  protected BrokerFixture broker() {
    return BROKER;
  }
}
