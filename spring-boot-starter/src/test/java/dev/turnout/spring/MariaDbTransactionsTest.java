package dev.turnout.spring;

import dev.turnout.testkit.tables.TestDatabase;

class MariaDbTransactionsTest extends LiveTransactionsContract {
  @Override
  TestDatabase.Kind kind() {
    return TestDatabase.Kind.MARIADB;
  }
}
