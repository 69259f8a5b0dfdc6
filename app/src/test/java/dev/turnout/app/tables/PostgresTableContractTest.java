package dev.turnout.app.tables;

import dev.turnout.app.LatchContract;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;

class PostgresTableContractTest extends LatchContract {
  private static final BrokerFixture BROKER =
      new TableFixture(TestDatabase.Kind.POSTGRESQL.create(), TableFixture.Shape.SYMFONY);

  @Override
  protected BrokerFixture broker() {
    return BROKER;
  }
}
