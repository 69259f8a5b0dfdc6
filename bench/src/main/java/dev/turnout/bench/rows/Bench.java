package dev.turnout.bench.rows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.bench.Harness;
import dev.turnout.bench.Harness.Contender;
import dev.turnout.bench.Medians;
import dev.turnout.bench.TrialFigures;
import dev.turnout.testkit.tables.MariaDbServer;
import dev.turnout.testkit.tables.PostgresServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.util.function.LongSupplier;

/** The row comparison beside PostgreSQL's own join and pt-table-sync, and at ten times the size. */
public final class Bench {
  private static final int ROWS = 2_000_000;
  private static final int SPLIT_ROWS = 500_000;
  private static final String SECONDS = "seconds";
  private static final String TURNOUT = "Turnout";
  private static final String ON_DISK = "Turnout, every row through disk";

  private Bench() {}

  public static void main(String[] arguments) {
    Harness.run(arguments, Bench::run);
  }

  public static void run(Harness harness) throws Exception {
    int rows = harness.scaled(ROWS);
    boolean join = harness.wants("postgresql");
    boolean scale = harness.wants("scale");
    if (join || scale) {
      try (PostgresServer server = new PostgresServer(false)) {
        TestDatabase database = server.newDatabase();
        Invoices invoices = Invoices.load(database, database, rows);
        if (join) {
          besideFullJoin(harness, invoices);
        }
        if (scale) {
          TestDatabase larger = server.newDatabase();
          tenfold(harness, invoices, Invoices.load(larger, larger, 10 * rows));
        }
      }
    }
    if (harness.wants("split")) {
      try (PostgresServer server = new PostgresServer(false)) {
        int small = harness.scaled(SPLIT_ROWS);
        liveSplit(
            harness,
            LiveSplit.load(server.newDatabase(), small),
            LiveSplit.load(server.newDatabase(), 10 * small));
      }
    }
    if (harness.wants("mariadb")) {
      try (MariaDbServer server = new MariaDbServer(false)) {
        besideTableSync(harness, Invoices.load(server.newDatabase(), server.newDatabase(), rows));
      }
    }
  }

  private static void besideFullJoin(Harness harness, Invoices invoices) throws Exception {
    String peer = "FULL JOIN";
    Medians medians =
        harness.measure(
            "Rows in one PostgreSQL database",
            timed(peer, invoices, invoices::fullJoin),
            timed(TURNOUT, invoices, () -> invoices.turnout("")));
    harness.atMost("Rows: time against FULL JOIN", medians.ratio(TURNOUT, peer, SECONDS), 1.5);
  }

  private static void besideTableSync(Harness harness, Invoices invoices) throws Exception {
    String peer = "pt-table-sync, md5";
    Medians medians =
        harness.measure(
            "Rows in two MariaDB databases",
            timed(peer, invoices, invoices::tableSync),
            timed(TURNOUT, invoices, () -> invoices.turnout("")));
    harness.atLeast("Rows: speed against pt-table-sync", medians.ratio(peer, TURNOUT, SECONDS), 5);
  }

  private static void tenfold(Harness harness, Invoices small, Invoices large) throws Exception {
    // With a tolerance no rows pair off as they stream in, which is the worst case for memory.
    String tolerance = "tolerance: {tax: 0}";
    String more = ", ten times the rows";
    Medians medians =
        harness.measure(
            "Rows in a 512 MB heap",
            timed(TURNOUT, small, () -> small.turnout("")),
            timed(TURNOUT + more, large, () -> large.turnout("")),
            timed(ON_DISK, small, () -> small.turnout(tolerance)),
            timed(ON_DISK + more, large, () -> large.turnout(tolerance)));
    harness.atMost(
        "Rows: time for ten times as many", medians.ratio(TURNOUT + more, TURNOUT, SECONDS), 12);
    harness.atMost(
        "Rows: the same, through disk", medians.ratio(ON_DISK + more, ON_DISK, SECONDS), 12);
  }

  private static void liveSplit(Harness harness, LiveSplit small, LiveSplit large)
      throws Exception {
    String more = TURNOUT + ", ten times the rows";
    Medians medians =
        harness.measure(
            "Rows of a live split with skewed keys", timed(TURNOUT, small), timed(more, large));
    harness.atMost(
        "Rows: a live split of ten times as many", medians.ratio(more, TURNOUT, SECONDS), 12);
  }

  /** A trial counts only if it flags the planted column and no other. */
  private static Contender timed(String name, LiveSplit split) {
    return new Contender(
        name,
        () -> {
          long start = System.nanoTime();
          assertThat(split.turnout()).as("flagged columns").containsExactly("email");
          return new TrialFigures().with(SECONDS, (System.nanoTime() - start) / 1e9);
        });
  }

  /** A trial counts only if it finds exactly the planted differences. */
  private static Contender timed(String name, Invoices invoices, LongSupplier differences) {
    return new Contender(
        name,
        () -> {
          long start = System.nanoTime();
          long found = differences.getAsLong();
          double seconds = (System.nanoTime() - start) / 1e9;
          assertThat(found).as("differences that %s found", name).isEqualTo(invoices.planted());
          return new TrialFigures().with(SECONDS, seconds).with("differences", (double) found);
        });
  }
}
