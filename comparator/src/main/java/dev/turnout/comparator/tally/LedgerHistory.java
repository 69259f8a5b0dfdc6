package dev.turnout.comparator.tally;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.evidence.ReportedRows;
import dev.turnout.comparator.join.FloodException;
import dev.turnout.comparator.join.Join;
import dev.turnout.comparator.join.Leg;
import dev.turnout.comparator.join.Names;
import dev.turnout.comparator.join.Renamer;
import dev.turnout.comparator.join.Trail;
import dev.turnout.config.RowsConfig;
import dev.turnout.config.Values;
import dev.turnout.rows.KeyHistory;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.spill.HashedKeys;
import dev.turnout.store.BlockReader;
import dev.turnout.store.Entry;
import dev.turnout.store.Entry.Text;
import dev.turnout.store.Evidence;
import dev.turnout.store.Store;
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
  private final Keys keys;
  private final RowsConfig config;
  private final String shadowVersion;
  private final Stage stage;
  private final Renamer renamer = new Renamer(Map.of());
  private final Set<Long> minutesWithSkips = new HashSet<>();
  private final Set<Long> minutesUntracked = new HashSet<>();
  private long skips;
  private long deadline;

  LedgerHistory(
      Store store, String route, Keys keys, RowsConfig config, String shadowVersion, Stage stage) {
    this.store = store;
    this.route = route;
    this.keys = keys;
    this.config = config;
    this.shadowVersion = shadowVersion;
    this.stage = stage;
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
    Evidence.Selection all = store.evidence().select(route, Instant.EPOCH, Scan.FOREVER, 0);
    HashedKeys wanted =
        HashedKeys.of(
            hashes ->
                keys.mirroredKeys(
                    key -> hashes.accept(Entry.HASHER.hashBytesToLong(key.getBytes(UTF_8)))));
    // The scan takes whole blocks, so some of its messages precede its start.
    Set<Long> scanned = new HashSet<>();
    keys.forEachKeyed(
        keyed -> {
          if (keyed.time() < keys.knownSince()) {
            scanned.add(identity(keyed));
          }
        });
    try (Join join = new Join(all.bytes())) {
      HashedKeys ids = HashedKeys.of(hashes -> read(all, e -> addSend(e, wanted, join, hashes)));
      read(
          all,
          entry -> {
            if (entry.kind() == Entry.Kind.OUTCOME && ids.contains(entry.hash(Text.ID))) {
              join.add(entry);
            }
          });
      join.drain(trail -> give(trail, scanned, each), this::reached);
    } catch (FloodException e) {
      throw new RowsException(
          "some rows differ, but their keys' earlier messages cannot be read: " + e.getMessage(),
          e);
    }
    return skips >= skipsEver && minutesWithSkips.stream().noneMatch(this::wasUntrackedAround);
  }

  private void addSend(Entry entry, HashedKeys wanted, Join join, LongConsumer ids) {
    switch (entry.kind()) {
      case ROUTED, REPLAYED -> {
        if (wanted.contains(entry.hash(Text.KEY)) && Join.identifies(entry)) {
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

  private void give(Trail trail, Set<Long> scanned, Consumer<Earlier> each) {
    Entry keyed = trail.keyed();
    if (keyed == null
        || keyed.kind() == Entry.Kind.OUTCOME
        || keyed.time() >= keys.knownSince()
        || scanned.contains(identity(keyed))) {
      return;
    }
    Leg live = trail.leg(trail.mirroredSide());
    Leg shadow = trail.latestShadow();
    Entry reported = shadow.finishWithRows();
    List<String> rows = new ArrayList<>();
    if (config.other().database() == null && reported != null && reported.hasRows()) {
      ReportedRows.of(reported.rows(), requireNonNull(config.other().table()), rows::add);
    }
    boolean mirrored =
        reported != null && live.finish() != null && live.failed() == shadow.failed();
    boolean otherVersion = reported != null && !version(reported).equals(shadowVersion);
    each.accept(new Earlier(requireNonNull(keyed.text(Text.KEY)), mirrored, otherVersion, rows));
  }

  private String version(Entry outcome) {
    return outcome.version() == Names.NONE ? "" : renamer.names().of(outcome.version());
  }

  private static long identity(Entry routed) {
    return routed.hash(routed.has(Text.ID) ? Text.ID : Text.OTHER_ID);
  }

  private void read(Evidence.Selection selection, Consumer<Entry> each) {
    long total = selection.bytes();
    long done = 0;
    for (Evidence.Page page : selection.pages()) {
      for (BlockReader block : store.evidence().read(page)) {
        renamer.forEach(block, block.writtenAt(), each);
      }
      done += page.bytes();
      reached((double) done / total);
    }
  }

  private void reached(double part) {
    stage.reached(config.name() + ", reading earlier messages", part);
    if (System.nanoTime() - deadline > 0) {
      throw new RowsException(
          "some rows differ, but their keys' earlier messages were not read after "
              + Values.words(config.timeout())
              + "; raise timeout, or shorten retention.evidence");
    }
  }
}
