package dev.turnout.capture;

import static dev.turnout.capture.CapturedShop.invoice;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.capture.journal.Journal;
import dev.turnout.capture.journal.JournalDatabase;
import dev.turnout.capture.journal.JournalPruner;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

class JournalTest {
  @OnServers
  void onlyWantedMessagesAreRecordedAndNoneOfTheFrameworksRows(Kind kind) throws SQLException {
    CapturedShop shop = CapturedShop.on(kind);
    shop.list("unwanted:-", "wanted:1");
    shop.live("unwanted", invoice(1, 1));
    shop.production.execute(invoice(2, 1)[0]);
    assertThat(shop.entries()).isZero();

    shop.live("wanted", "INSERT INTO jobs (id) VALUES (1)", invoice(3, 1)[0]);
    assertThat(shop.shadow("wanted").at("/live/changes").findValuesAsText("table"))
        .containsExactly("invoices");
  }

  @OnServers
  void withoutARouterTheJournalStopsGrowing(Kind kind) throws SQLException {
    CapturedShop shop = CapturedShop.on(kind);
    shop.production.execute(
        "INSERT INTO turnout_journal (id, message, attempt, written_at) VALUES ("
            + CaptureLimits.UNATTENDED_ENTRIES
            + ", 'x', 0, 0)");
    shop.live("m", invoice(1, 1));
    assertThat(shop.entries()).isEqualTo(1);

    shop.list("next:1");
    shop.live("next", invoice(2, 1));
    assertThat(shop.entries()).isEqualTo(4);
  }

  @OnServers
  void pruningTakesTheUnwantedAtOnceAndTheRestWhenTheyExpire(Kind kind) throws SQLException {
    CapturedShop shop = CapturedShop.on(kind);
    shop.live("unwanted", invoice(1, 1));
    shop.live("wanted", invoice(2, 2));
    shop.live("of another queue", invoice(3, 1));
    shop.list("unwanted:-", "wanted:2");
    try (JournalDatabase database = new JournalDatabase(shop.config.database())) {
      Journal journal = new Journal(database, "orders");
      JournalPruner pruner = new JournalPruner(database);
      pruner.sweep(journal.position());
      pruner.expire(Duration.ofHours(1));
      assertThat(shop.entries()).isEqualTo(3);
      assertThat(journal.progress(List.of("wanted", "unwanted")))
          .isEqualTo(Map.of("wanted", Journal.Progress.ENDED));
      assertThat(shop.refusal("wanted")).isEmpty();

      pruner.expire(Duration.ZERO);
    }
    assertThat(shop.entries()).isZero();
    assertThat(shop.production.column("SELECT id FROM turnout_messages")).isEmpty();
  }

  @OnServers
  void aHalfPrunedRecordingIsNotCompared(Kind kind) throws SQLException {
    CapturedShop shop = CapturedShop.on(kind);
    shop.live("m", invoice(1, 1));
    shop.production.execute("DELETE FROM turnout_journal WHERE table_name = 'invoices'");

    assertThat(shop.refusal("m")).isEqualTo("not_recorded");
  }
}
