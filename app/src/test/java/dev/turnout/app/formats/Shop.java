package dev.turnout.app.formats;

import dev.turnout.testkit.Server;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.tables.TestDatabase;
import java.util.List;

/** An application on one broker, set up as its guide says. */
interface Shop {
  /** The route's broker and format lines, unindented. */
  String routeYaml();

  FrameworkApp app();

  TestDatabase database();

  String failureTable();

  /** How many jobs the framework has put in its failure table. */
  int deadLetters();

  /** Starts workers that read these queues. */
  List<Server> work(String... queues);

  /** Runs a worker for one attempt at one job of the application's own queue. */
  void attemptOnce();
}
