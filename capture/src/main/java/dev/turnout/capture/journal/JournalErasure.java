package dev.turnout.capture.journal;

import dev.turnout.capture.Tokens;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Deletes the recordings of one key's messages from a journal. */
public record JournalErasure(JournalDatabase database, String route) {

  /**
   * Returns how many entries it deleted.
   *
   * @param ids the key's messages in the ledger; a consumer may record one that is not listed
   */
  public long erase(String key, Collection<String> ids) {
    String keyHash = Tokens.of(route + "\nkey", key);
    List<String> listed =
        database.use(
            sql ->
                sql.list(
                    "SELECT message FROM turnout_messages WHERE key_hash = ? UNION SELECT message FROM turnout_journal WHERE key_hash = ?",
                    row -> row.getString(1),
                    keyHash,
                    keyHash));
    List<String> messages =
        Stream.concat(listed.stream(), ids.stream().map(id -> Tokens.ofMessage(route, id)))
            .distinct()
            .toList();
    long deleted = 0;
    for (int from = 0; from < messages.size(); from += Journal.BATCH) {
      Object[] batch =
          messages.subList(from, Math.min(messages.size(), from + Journal.BATCH)).toArray();
      String those =
          " WHERE message IN (" + String.join(", ", Collections.nCopies(batch.length, "?")) + ")";
      deleted += database.use(sql -> sql.update("DELETE FROM turnout_journal" + those, batch));
      database.use(sql -> sql.update("DELETE FROM turnout_messages" + those, batch));
    }
    return deleted;
  }
}
