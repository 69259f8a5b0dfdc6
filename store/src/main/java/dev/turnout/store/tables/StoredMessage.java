package dev.turnout.store.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.connections.Keyring;
import dev.turnout.messages.Message;
import dev.turnout.store.StoreStatements;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A parked message or a copy. Its broker restores it from {@code body} and {@code metadata}. */
public record StoredMessage(
    long id,
    Instant at,
    @Nullable String jobType,
    @Nullable String messageId,
    @Nullable String key,
    byte[] metadata,
    byte[] body) {

  /** What goes into the columns {@code route_key}, {@code metadata} and {@code body}. */
  record Columns(@Nullable String key, byte[] metadata, byte[] body) {

    /** An encrypted message keeps its key before its metadata, after the key's length or -1. */
    static Columns of(Message message, @Nullable String key, StoreCipher.Writer cipher) {
      if (!cipher.encrypts()) {
        return new Columns(key, message.metadata(), message.body());
      }
      byte[] text = key == null ? new byte[0] : key.getBytes(UTF_8);
      byte[] metadata = message.metadata();
      byte[] both = new byte[Integer.BYTES + text.length + metadata.length];
      ByteBuffer.wrap(both).putInt(key == null ? -1 : text.length).put(text).put(metadata);
      return new Columns(null, cipher.encrypt(both), cipher.encrypt(message.body()));
    }

    /** The key within an encrypted message's metadata; null for a plain message. */
    static @Nullable String keyIn(byte[] metadata, StoreCipher cipher) {
      return Keyring.idOf(metadata) == null ? null : key(cipher.decrypt(metadata));
    }

    private static @Nullable String key(byte[] both) {
      int length = ByteBuffer.wrap(both).getInt();
      return length < 0 ? null : new String(both, Integer.BYTES, length, UTF_8);
    }

    private static Columns read(ResultSet row, StoreCipher cipher) throws SQLException {
      byte[] metadata = row.getBytes("metadata");
      // The metadata tells, since a plain body can be any bytes.
      if (Keyring.idOf(metadata) == null) {
        return new Columns(row.getString("route_key"), metadata, row.getBytes("body"));
      }
      byte[] both = cipher.decrypt(metadata);
      int length = ByteBuffer.wrap(both).getInt();
      return new Columns(
          key(both),
          Arrays.copyOfRange(both, Integer.BYTES + Math.max(0, length), both.length),
          cipher.decrypt(row.getBytes("body")));
    }
  }

  static StoredMessage read(ResultSet row, String timeColumn, StoreCipher cipher)
      throws SQLException {
    Columns columns = Columns.read(row, cipher);
    return new StoredMessage(
        row.getLong("id"),
        StoreStatements.instant(row, timeColumn),
        row.getString("job_type"),
        row.getString("message_id"),
        columns.key(),
        columns.metadata(),
        columns.body());
  }
}
