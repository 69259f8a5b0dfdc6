package dev.turnout.store.tables;

import dev.turnout.connections.Database;
import dev.turnout.connections.Keyring;
import dev.turnout.store.StoreException;
import dev.turnout.store.StoreStatements;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts what the store holds of messages and outcomes. Each value says whether it is encrypted,
 * and with which key. A note names the key that was last written with, and a process that lacks it
 * may not write: it would store plain text, or a parked message that no other process can open.
 */
public record StoreCipher(Database database) {
  private static final String LAST_KEY = "store key";

  /** What a transaction must pass its values through. */
  public record Writer(@Nullable Keyring keys) {
    boolean encrypts() {
      return keys != null;
    }

    public byte[] encrypt(byte[] plain) {
      return keys == null ? plain : keys.encrypt(plain);
    }
  }

  /** Throws if this process may not write. */
  public Writer writer(StoreStatements sql) throws SQLException {
    Keyring keys = database.keys();
    Optional<String> last = lastKey(sql);
    last.ifPresent(this::require);
    if (keys != null && !last.equals(Optional.of(keys.id()))) {
      sql.lock(LAST_KEY);
      lastKey(sql).ifPresent(this::require);
      sql.update(NoteTable.PUT, LAST_KEY, "", keys.id());
    }
    return new Writer(keys);
  }

  /** Throws if the store answers, and shows that this process may not write. */
  public void requireLastKey(NoteTable notes) {
    Optional<String> last;
    try {
      last = notes.get("", LAST_KEY);
    } catch (StoreException down) {
      return;
    }
    last.ifPresent(this::require);
  }

  /** A value that was stored plain comes back as it is. */
  public byte[] decrypt(byte[] stored) {
    String id = Keyring.idOf(stored);
    if (id == null) {
      return stored;
    }
    return require(id)
        .decrypt(stored)
        .orElseThrow(
            () -> new StoreException("The store " + database + " holds damaged encrypted data."));
  }

  /** Whether this process has the key that the value needs, if any. */
  boolean hasKeyOf(byte[] stored) {
    String id = Keyring.idOf(stored);
    return id == null || (database.keys() != null && database.keys().has(id));
  }

  /** Throws unless the newest and oldest encrypted data, and each parked message, can be opened. */
  public void check(StoreStatements sql) throws SQLException {
    Optional<String> last = lastKey(sql);
    if (last.isEmpty()) {
      return;
    }
    require(last.get());
    String labels = "SELECT %s substr(%s, 1, %d) FROM %s WHERE substr(%2$s, 1, 4) = ? %s";
    String oldest = "ORDER BY id LIMIT 1";
    List<byte[]> found = new ArrayList<>();
    for (String query :
        List.of(
            labels.formatted("DISTINCT", "metadata", Keyring.LABEL_BYTES, "parked", ""),
            labels.formatted("", "metadata", Keyring.LABEL_BYTES, "inert_copies", oldest),
            labels.formatted("", "data", Keyring.LABEL_BYTES, "blocks", oldest))) {
      found.addAll(sql.list(query, row -> row.getBytes(1), (Object) Keyring.mark()));
    }
    found.stream().flatMap(label -> Stream.ofNullable(Keyring.idOf(label))).forEach(this::require);
  }

  private static Optional<String> lastKey(StoreStatements sql) throws SQLException {
    return sql.first(
        "SELECT note FROM notes WHERE name = ? AND route = ''", row -> row.getString(1), LAST_KEY);
  }

  private Keyring require(String id) {
    Keyring keys = database.keys();
    if (keys == null) {
      throw new StoreException(
          "The store %s is encrypted, so set `store_key` to its key.".formatted(database));
    } else if (!keys.has(id)) {
      throw new StoreException(
          "The store %s is encrypted with a key (id %s) that `store_key` (%s) lacks, so add it there after a comma."
              .formatted(database, id, keys));
    }
    return keys;
  }
}
