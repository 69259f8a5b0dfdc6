package dev.turnout.capture;

import static dev.turnout.capture.CapturedShop.invoice;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.capture.journal.JournalDatabase;
import dev.turnout.capture.journal.JournalErasure;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.sql.SQLException;
import java.util.List;

class JournalErasureTest {
  @OnServers
  void takesOneKeysRecordingsWhetherListedOrNot(Kind kind) throws SQLException {
    CapturedShop shop = CapturedShop.on(kind);
    shop.list("listed:1", "other:2");
    shop.live("listed", invoice(1, 1));
    shop.live("unlisted", invoice(2, 1));
    shop.live("other", invoice(3, 2));
    assertThat(shop.entries()).isEqualTo(9);

    try (JournalDatabase database = new JournalDatabase(shop.config.database())) {
      assertThat(new JournalErasure(database, "orders").erase("1", List.of("unlisted")))
          .isEqualTo(6);
    }

    assertThat(shop.production.column("SELECT message FROM turnout_messages"))
        .containsExactly(Tokens.ofMessage("orders", "other"));
    assertThat(shop.refusal("listed")).isEqualTo("not_recorded");
    assertThat(shop.refusal("other")).isEmpty();
  }
}
