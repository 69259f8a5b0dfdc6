package dev.turnout.rows;

import java.util.List;
import java.util.function.Consumer;

/**
 * Gives the recent and earlier messages of the mirrored keys. A table holds all that was ever done
 * to a key, while a comparison is about its recent messages. Called on the comparing thread.
 */
public interface KeyHistory {
  /**
   * @param jobType the same number for the same type
   * @param routedAt in epoch milliseconds
   * @param liveDoneAt when the store had the live side's final outcome
   * @param shadowDoneAt likewise for the shadow's
   */
  record Recent(String key, int jobType, long routedAt, long liveDoneAt, long shadowDoneAt) {}

  /**
   * @param mirrored whether the shadow ran it too, and with the same outcome
   * @param otherVersion whether that shadow was another version than the present one
   * @param rows what the shadow reported for the table, each a JSON object
   */
  record Earlier(String key, boolean mirrored, boolean otherVersion, List<String> rows) {}

  /** Streams the messages that {@link RowEvidence} is based on. It may include other keys. */
  void recent(Consumer<Recent> each);

  /** When a side last reported on an earlier message, if that was after the recent ones began. */
  long earlierWorkEnded();

  /**
   * Streams the mirrored keys' earlier messages, as far back as the ledger goes. May be slow.
   *
   * @return false if copies were skipped and the ledger does not have their keys
   */
  boolean earlier(Consumer<Earlier> each);
}
