package dev.turnout.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.connections.Database;
import dev.turnout.connections.Keyring;
import dev.turnout.connections.Url;
import dev.turnout.messages.Job;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.Block;
import dev.turnout.store.blocks.BlockWriter;
import dev.turnout.store.tables.StoredMessage;
import dev.turnout.testkit.tables.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(
    value = TestDatabase.Kind.class,
    names = {"SQLITE", "POSTGRESQL"})
class EncryptionTest {
  private static final String OLD = "o".repeat(32);
  private static final String NEW = "n".repeat(32);

  @Parameter TestDatabase.Kind kind;
  private TestDatabase database;

  @BeforeEach
  void create() {
    database = kind.create();
  }

  @Test
  void parkedMessagesFromBeforeEncryptionAndUnderEachKeyOpen() {
    byte[] lookalike = Keyring.parse(OLD).encrypt(new byte[1]);
    try (Store plain = open(null);
        Store old = open(OLD);
        Store rotated = open(NEW + "," + OLD)) {
      park(plain, "ann", new PlainMessage(lookalike, Map.of(), Map.of()));
      park(old, null, PlainMessage.of("second"));
      park(rotated, "zoë", PlainMessage.of(""));
      rotated.checkKeys();

      assertThat(parked(rotated, 1).body()).isEqualTo(lookalike);
      assertThat(parked(rotated, 2).body()).asString(UTF_8).isEqualTo("second");
      assertThat(parked(rotated, 3).body()).isEmpty();
      assertThat(List.of(1, 2, 3))
          .extracting(id -> parked(rotated, id).key())
          .containsExactly("ann", null, "zoë");
    }
  }

  @Test
  void aProcessWithoutTheKeyReadsAndWritesNoMessage() {
    try (Store right = open(OLD);
        Store wrong = open(NEW);
        Store none = open(null)) {
      park(right, "ann", PlainMessage.of("first"));
      for (Store store : List.of(wrong, none)) {
        assertThatThrownBy(() -> park(store, "bob", PlainMessage.of("second")))
            .hasMessageContaining("`store_key`");
        assertThatThrownBy(() -> store.evidence().append("orders", call("[]"), List.of()))
            .hasMessageContaining("`store_key`");
        assertThatThrownBy(() -> parked(store, 1)).hasMessageContaining("`store_key`");
        assertThatThrownBy(store::checkKeys).hasMessageContaining("`store_key`");
        store.notes().put("orders", "state", "a rollback needs no key");
      }
      assertThat(right.parked().count("orders")).isOne();
      assertThat(parked(right, 1).body()).asString(UTF_8).isEqualTo("first");
    }
  }

  @Test
  void anOldKeyIsNeededUntilItsDataHasExpired() {
    try (Store old = open(OLD);
        Store both = open(NEW + "," + OLD);
        Store only = open(NEW)) {
      old.evidence().append("orders", call("[]"), List.of());
      old.checkpoints().put("orders", new byte[] {7}, 0);
      park(both, "ann", PlainMessage.of("first"));
      assertThat(both.checkpoints().get("orders")).contains(new byte[] {7});
      assertThatThrownBy(only::checkKeys).hasMessageContaining(Keyring.parse(OLD).id());

      Instant tomorrow = both.now().plus(Duration.ofDays(1));
      both.expire(tomorrow, tomorrow);
      only.checkKeys();
      assertThat(only.checkpoints().get("orders")).isEmpty();
    }
  }

  @Test
  void aRepeatedAppendIsStoredOnceAndAChangedByteIsRefused() {
    try (Store store = open(OLD)) {
      List<Block> blocks = call("[1]");
      store.evidence().append("orders", blocks, List.of());
      store.evidence().appendAgain("orders", blocks, List.of());
      store.evidence().appendAgain("orders", call("[2]"), List.of());
      assertThat(database.column("SELECT id FROM blocks")).hasSize(2);

      park(store, "ann", PlainMessage.of("first"));
      byte[] damaged = Keyring.parse(OLD).encrypt("first".getBytes(UTF_8));
      damaged[33] ^= 1;
      database.execute("UPDATE parked SET body = ?", (Object) damaged);
      assertThatThrownBy(() -> parked(store, 1)).hasMessageContaining("damaged");
    }
  }

  private Store open(@Nullable String keys) {
    return new Store(
        Database.of(Url.parse(database.url()), Path.of(""))
            .withKeys(keys == null ? null : Keyring.parse(keys)),
        Duration.ofMinutes(1));
  }

  private static void park(Store store, @Nullable String key, Message message) {
    store.parked().add("orders", Side.LEGACY, "large", message, new Job("paid", "m", 1, key, null));
  }

  private static StoredMessage parked(Store store, long id) {
    return store.parked().after("orders", id - 1).orElseThrow().message();
  }

  private static List<Block> call(String effects) {
    BlockWriter blocks = new BlockWriter();
    blocks.call(1000, "m", 1, effects.getBytes(UTF_8));
    return blocks.drain();
  }
}
