package dev.turnout.comparator.tally.tables;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.evidence.summary.ReportedRows;
import dev.turnout.comparator.join.MessageHistory;
import dev.turnout.comparator.join.MessageIds;
import dev.turnout.comparator.join.MessageJoin;
import dev.turnout.comparator.join.NameTable;
import dev.turnout.comparator.join.SideHistory;
import dev.turnout.comparator.join.TooMuchEvidenceException;
import dev.turnout.comparator.tally.ComparisonProgress;
import dev.turnout.comparator.tally.EvidenceScan;
import dev.turnout.config.RowsConfig;
import dev.turnout.config.parsing.ConfigValues;
import dev.turnout.rows.KeyHistory;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.spill.HashedKeys;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockEntry.Text;
import dev.turnout.store.tables.EvidenceTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Searches a route's whole stored evidence for the mirrored keys' earlier messages. Used once. */
final class LedgerHistory implements KeyHistory {
  private static final long MINUTE = Duration.ofMinutes(1).toMillis();

  private final Store store;
  private final String route;
  private final WorkedKeys keys;
  private final RowsConfig config;
  private final String shadowVersion;
  private final ComparisonProgress progress;
  private final NameTable names = new NameTable(Map.of());
  private final Set<Long> minutesWithSkips = new HashSet<>();
  private final Set<Long> minutesUntracked = new HashSet<>();
  private long skips;
  private long deadline;

  LedgerHistory(
      Store store,
      String route,
      WorkedKeys keys,
      RowsConfig config,
      String shadowVersion,
      ComparisonProgress progress) {
    this.store = store;
    this.route = route;
    this.keys = keys;
    this.config = config;
    this.shadowVersion = shadowVersion;
    this.progress = progress;
  }

  @Override
  public void recent(Consumer<Recent> each) {
    keys.forEachRecent(each);
  }

  @Override
  public long earlierWorkEnded() {
    return keys.earlierWorkEnded();
  }

  @Override
  public boolean earlier(Consumer<Earlier> each) {
    deadline = System.nanoTime() + config.timeout().toNanos();
    // Read this total first, so that the blocks hold every counted skip that has not expired.
    long skipsEver =
        store.counts().of(route).skipped().values().stream().mapToLong(Long::longValue).sum();
    EvidenceTable.Selection all =
        store.evidence().select(route, Instant.EPOCH, EvidenceScan.FOREVER, 0);
    HashedKeys wanted =
        HashedKeys.of(
            hashes ->
                keys.mirroredKeys(
                    key -> hashes.accept(BlockEntry.HASHER.hashBytesToLong(key.getBytes(UTF_8)))));
    // The scan takes whole blocks, so some of its messages precede its start.
    Set<Long> scanned = new HashSet<>();
    keys.forEachKeyed(
        keyed -> {
          if (keyed.time() < keys.knownSince()) {
            scanned.add(identity(keyed));
          }
        });
    try (MessageJoin join = new MessageJoin(all.bytes())) {
      HashedKeys ids = HashedKeys.of(hashes -> read(all, e -> addSend(e, wanted, join, hashes)));
      read(
          all,
          entry -> {
            if (entry.kind() == BlockEntry.Kind.OUTCOME && ids.contains(entry.hash(Text.ID))) {
              join.add(entry);
            }
          });
      join.drain(history -> give(history, scanned, each), this::reached);
    } catch (TooMuchEvidenceException e) {
      throw new RowsException(
          "some rows differ, but their keys' earlier messages cannot be read: " + e.getMessage(),
          e);
    }
    return skips >= skipsEver && minutesWithSkips.stream().noneMatch(this::wasUntrackedAround);
  }

  private void addSend(BlockEntry entry, HashedKeys wanted, MessageJoin join, LongConsumer ids) {
    switch (entry.kind()) {
      case ROUTED, REPLAYED -> {
        if (wanted.contains(entry.hash(Text.KEY)) && MessageIds.isJoined(entry)) {
          join.add(entry);
          for (Text id : List.of(Text.ID, Text.OTHER_ID)) {
            if (entry.has(id)) {
              ids.accept(entry.hash(id));
            }
          }
        }
      }
      case SKIPPED -> {
        skips += entry.count();
        minutesWithSkips.add(entry.time() / MINUTE);
      }
      case UNTRACKED -> minutesUntracked.add(entry.time() / MINUTE);
      default -> {}
    }
  }

  /** The ledger records skipped and untracked counts up to a minute late. */
  private boolean wasUntrackedAround(long minute) {
    return minutesUntracked.contains(minute - 1)
        || minutesUntracked.contains(minute)
        || minutesUntracked.contains(minute + 1);
  }

  private void give(MessageHistory history, Set<Long> scanned, Consumer<Earlier> each) {
    BlockEntry keyed = history.keyed();
    if (keyed == null
        || keyed.kind() == BlockEntry.Kind.OUTCOME
        || keyed.time() >= keys.knownSince()
        || scanned.contains(identity(keyed))) {
      return;
    }
    SideHistory live = history.onSide(history.mirroredSide());
    SideHistory shadow = history.latestShadow();
    BlockEntry reported = shadow.finalOutcomeWithRows();
    List<String> rows = new ArrayList<>();
    if (config.other().database() == null && reported != null && reported.hasRows()) {
      ReportedRows.of(reported.rows(), requireNonNull(config.other().table()), rows::add);
    }
    boolean mirrored =
        reported != null && live.finalOutcome() != null && live.failed() == shadow.failed();
    boolean otherVersion = reported != null && !names.versionOf(reported).equals(shadowVersion);
    each.accept(new Earlier(requireNonNull(keyed.text(Text.KEY)), mirrored, otherVersion, rows));
  }

  private static long identity(BlockEntry routed) {
    return routed.hash(routed.has(Text.ID) ? Text.ID : Text.OTHER_ID);
  }

  private void read(EvidenceTable.Selection selection, Consumer<BlockEntry> each) {
    names.forEach(store.evidence(), selection, each, this::reached);
  }

  private void reached(double part) {
    progress.reached(config.name() + ", reading earlier messages", part);
    if (System.nanoTime() - deadline > 0) {
      throw new RowsException(
          "some rows differ, but their keys' earlier messages were not read after "
              + ConfigValues.formatDuration(config.timeout())
              + "; raise timeout, or shorten retention.evidence");
    }
  }
}
