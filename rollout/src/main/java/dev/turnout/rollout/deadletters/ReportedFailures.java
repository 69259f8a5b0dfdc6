package dev.turnout.rollout.deadletters;

import dev.turnout.common.HeapBudget;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockReader;
import dev.turnout.store.tables.EvidenceTable;
import dev.turnout.store.tables.EvidenceTail;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The last failure that a route's consumers reported for each message. The store has no index of
 * outcomes, so the first question reads the newest evidence, which takes about 2 s for a million
 * messages. Past its bounds it knows nothing of older failures. One thread calls it.
 */
public final class ReportedFailures {
  private static final Logger LOG = LoggerFactory.getLogger(ReportedFailures.class);
  private static final int MOST_BLOCKS_READ = 1_000_000;
  private static final long MOST_BYTES_READ = 1L << 30;
  private static final int MOST_BYTES = 32 << 20;
  private static final int ENTRY_BYTES = 112;

  /**
   * @param attempt zero when the outcome gave none
   * @param last whether the consumer said that it would not try again
   */
  public record Failure(long timeMillis, @Nullable String errorType, int attempt, boolean last) {
    Instant time() {
      return Instant.ofEpochMilli(timeMillis);
    }
  }

  private record Key(Side side, long idHash) {}

  private final EvidenceTable evidence;
  private final String route;
  private final Map<Key, Failure> failures = new LinkedHashMap<>();
  private long lastBlock;
  private boolean current;

  public ReportedFailures(Store store, String route) {
    evidence = store.evidence();
    this.route = route;
  }

  /** Makes the next question read the outcomes that have arrived since. */
  void expire() {
    current = false;
  }

  Optional<Failure> of(Side side, String messageId) {
    if (!current) {
      EvidenceTail tail =
          EvidenceTail.of(evidence, route, lastBlock, MOST_BLOCKS_READ, MOST_BYTES_READ);
      if (tail.cut()) {
        LOG.warn(
            "Only the newest outcomes of route {} are searched, so older dead letters may show no reason or time.",
            route);
      }
      for (EvidenceTable.Page page : tail.pages()) {
        evidence.read(page).forEach(this::read);
        lastBlock = page.ids()[page.ids().length - 1];
      }
      current = true;
    }
    byte[] id = messageId.getBytes(StandardCharsets.UTF_8);
    return Optional.ofNullable(failures.get(new Key(side, BlockEntry.HASHER.hashBytesToLong(id))));
  }

  private void read(BlockReader block) {
    List<String> names = block.names();
    block.forEach(
        entry -> {
          if (entry.kind() == BlockEntry.Kind.OUTCOME && entry.has(BlockEntry.Text.ID)) {
            add(entry, entry.label() == 0 ? null : names.get(entry.label()));
          }
        });
  }

  private void add(BlockEntry outcome, @Nullable String errorType) {
    Key key = new Key(outcome.side(), outcome.hash(BlockEntry.Text.ID));
    Failure known = failures.get(key);
    if (known != null && known.timeMillis() > outcome.time()) {
      return;
    }
    if (outcome.result() != AttemptResult.SUCCESS) {
      boolean last = outcome.result() == AttemptResult.FAILED;
      failures.put(key, new Failure(outcome.time(), errorType, outcome.attempt(), last));
      if (failures.size() > HeapBudget.bound(MOST_BYTES) / ENTRY_BYTES) {
        failures.remove(failures.keySet().iterator().next());
      }
    } else if (known != null && !known.last()) {
      // A retry that succeeded left no dead letter, and must not crowd out those that did.
      failures.remove(key);
    }
  }
}
