package dev.turnout.comparator.tally.tables;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.evidence.summary.ReportedRows;
import dev.turnout.comparator.invariants.KeyEvidence;
import dev.turnout.comparator.join.MessageHistory;
import dev.turnout.comparator.join.SideHistory;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.tally.ComparisonProgress;
import dev.turnout.comparator.tally.EvidenceScan;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.RowsConfig;
import dev.turnout.messages.JobLayout;
import dev.turnout.messages.Side;
import dev.turnout.rows.KeyHistory;
import dev.turnout.rows.RowEvidence;
import dev.turnout.rows.RowsException;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockEntry.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Tells the row comparison and the invariants which keys the sides have worked on and finished. */
public final class WorkedKeys implements RowEvidence, KeyEvidence, AutoCloseable {
  /** The ids of a message that had a key, for the report's examples. */
  public record Origin(@Nullable String messageId, @Nullable String traceId) {}

  private static final int IN_PERIOD = 1;
  private static final int MIRRORED = 2;
  private static final int LEGACY = 4;
  private static final int CANDIDATE = 8;
  private static final int PENDING = 16;
  private static final int CANDIDATE_MIRRORED = 32;
  private static final long KEYS_IN_MEMORY = 4_000_000;

  /** How late a copy can reach the ledger. It waits in the shadow lane until it has been sent. */
  private static final Duration COPY_DELAY = Duration.ofSeconds(30);

  private final KeyLog log = new KeyLog();
  private final WorkLog work = new WorkLog();
  private final Store store;
  private final LedgerTail tail;
  private final EvidenceScan scan;
  private final EvidenceSpan span;
  private final RouteConfig route;
  private final Map<Integer, Long> mirrored = new HashMap<>();
  private int paired = MIRRORED;
  private long comparable;
  private long earlierWorkEnded = Long.MIN_VALUE;

  public WorkedKeys(Store store, RouteConfig route, EvidenceScan scan, EvidenceSpan span) {
    this.store = store;
    this.route = route;
    tail = new LedgerTail(store, route.name());
    this.scan = scan;
    this.span = span;
  }

  /** {@code current} is false if an earlier version ran the message, which excludes its key. */
  public void add(MessageHistory history, boolean current, boolean inPeriod) {
    BlockEntry keyed = history.keyed();
    if (keyed == null || keyed.forgotten()) {
      noteEarlierWork(history);
      return;
    }
    SideHistory legacy = history.onSide(Side.LEGACY);
    SideHistory candidate = history.onSide(Side.CANDIDATE);
    SideHistory shadow = history.latestShadow();
    BlockEntry routed = legacy.routed();
    boolean onlyLegacy = legacy.finalOutcome() != null && !candidate.isInvolved();
    boolean onlyCandidate = candidate.finalOutcome() != null && !legacy.isInvolved();
    // Runs that ended differently are one difference, not one more for each row.
    boolean alike =
        current
            && shadow.finalOutcome() != null
            && shadow.failed() == (onlyLegacy ? legacy : candidate).failed();
    int pairing =
        (alike && onlyLegacy ? MIRRORED : 0) | (alike && onlyCandidate ? CANDIDATE_MIRRORED : 0);
    int state =
        (inPeriod ? IN_PERIOD : 0)
            | pairing
            | (onlyLegacy && (routed == null || scan.reader.judged(routed)) ? LEGACY : 0)
            | (onlyCandidate && current ? CANDIDATE : 0)
            | (working(legacy) || working(candidate) || working(shadow) ? PENDING : 0);
    BlockEntry outcome =
        shadow.finalOutcome() != null ? shadow.finalOutcome() : legacy.finalOutcome();
    BlockEntry live = (onlyCandidate ? candidate : legacy).finalOutcome();
    log.add(
        state, keyed, outcome == null ? keyed : outcome, (live == null ? keyed : live).arrivedAt());
    if (inPeriod && pairing != 0) {
      mirrored.merge(pairing, 1L, Long::sum);
    }
  }

  /** Outcomes with no ledger entry in the scan may be those of a backlog from before it. */
  private void noteEarlierWork(MessageHistory history) {
    if (history.entries().stream().allMatch(entry -> entry.kind() != BlockEntry.Kind.ROUTED)) {
      history
          .entries()
          .forEach(entry -> earlierWorkEnded = Math.max(earlierWorkEnded, entry.time()));
    }
  }

  long earlierWorkEnded() {
    return earlierWorkEnded;
  }

  /** Sets the live side whose rows the shadow's are compared with. The default is legacy. */
  void pairWith(Side live) {
    paired = live == Side.LEGACY ? MIRRORED : CANDIDATE_MIRRORED;
  }

  /** Records the message's work for the invariants. Call it for those outside the period too. */
  public void addWork(MessageHistory history) {
    work.add(history);
  }

  private static boolean working(SideHistory onSide) {
    return onSide.isInvolved() && onSide.finalOutcome() == null;
  }

  @Override
  public void mirroredKeys(Consumer<String> each) {
    mirroredMessages((key, time) -> each.accept(key));
  }

  /** The key and the routing time of each message that has a {@link #mirroredKeys mirrored key}. */
  void mirroredMessages(ObjLongConsumer<String> each) {
    comparable = 0;
    keysWhoseMessagesAreAll(
        paired,
        (key, time) -> {
          comparable++;
          each.accept(key, time);
        });
  }

  KeyHistory history(RowsConfig config, String shadowVersion, ComparisonProgress progress) {
    return new LedgerHistory(store, route.name(), this, config, shadowVersion, progress);
  }

  /** The entry that holds each message's key, in the period or not. */
  void forEachKeyed(Consumer<BlockEntry> each) {
    log.forEach((state, keyed, outcome) -> each.accept(keyed));
  }

  void forEachRecent(Consumer<KeyHistory.Recent> each) {
    log.forEachTimed(
        (state, keyed, outcome, liveDoneAt) ->
            each.accept(
                new KeyHistory.Recent(
                    requireNonNull(keyed.text(Text.KEY)),
                    keyed.jobType(),
                    keyed.time(),
                    liveDoneAt,
                    outcome.arrivedAt())));
  }

  /** How many {@link #mirroredMessages} there were. */
  long comparable() {
    return comparable;
  }

  /** After {@link #mirroredKeys}: the fraction of finished, mirrored messages with such a key. */
  @Nullable Double coverage() {
    return ReportText.rate(comparable, mirrored.getOrDefault(paired, 0L));
  }

  @Override
  public void liveKeys(Side side, Consumer<String> each) {
    keysWhoseMessagesAreAll(
        side == Side.LEGACY ? LEGACY : CANDIDATE, (key, time) -> each.accept(key));
  }

  /** Works on a slice of the keys at a time, so that the excluded hashes fit in memory. */
  private void keysWhoseMessagesAreAll(int wanted, ObjLongConsumer<String> each) {
    long slices = 1 + log.size() / KEYS_IN_MEMORY;
    for (long i = 0; i < slices; i++) {
      long slice = i;
      LongStream.Builder others = LongStream.builder();
      log.forEach(
          (state, keyed, outcome) -> {
            if ((state & wanted) == 0 && Math.floorMod(keyed.hash(Text.KEY), slices) == slice) {
              others.add(keyed.hash(Text.KEY));
            }
          });
      long[] ruledOut = others.build().toArray();
      Arrays.sort(ruledOut);
      log.forEach(
          (state, keyed, outcome) -> {
            long hash = keyed.hash(Text.KEY);
            if ((state & (wanted | IN_PERIOD)) == (wanted | IN_PERIOD)
                && Math.floorMod(hash, slices) == slice
                && Arrays.binarySearch(ruledOut, hash) < 0) {
              each.accept(requireNonNull(keyed.text(Text.KEY)), keyed.time());
            }
          });
    }
  }

  @Override
  public void pendingKeys(Consumer<String> each) {
    forEachLate(late -> each.accept(late.key()));
    if (mayLackKeys()) {
      throw new RowsException(
          "some rows differ, but the store fell behind and the ledger left messages out, so their keys may have had work that only one side did; compare a later period");
    }
    long copiesDue = span.now() - COPY_DELAY.toMillis();
    log.forEach(
        (state, keyed, outcome) -> {
          boolean copyMayFollow = (state & paired) == 0 && keyed.time() > copiesDue;
          if ((state & PENDING) != 0 || copyMayFollow) {
            each.accept(keyed.text(Text.KEY));
          }
        });
  }

  /** Whether the ledger was sampled. Rows are read as they are now, so later messages count too. */
  private boolean mayLackKeys() {
    return scan.wasSampled()
        || tail.sampledSince(Math.min(periodEnd(), span.now()) - EvidenceScan.LOOK_BACK.toMillis());
  }

  @Override
  public String keyName() {
    JobLayout layout = route.layout();
    return layout.keyByType().isEmpty() && layout.key().size() == 1
        ? layout.key().get(0).toString()
        : "";
  }

  @Override
  public long periodEnd() {
    return span.open() ? Long.MAX_VALUE : span.to();
  }

  @Override
  public long knownSince() {
    return span.from() - EvidenceScan.LOOK_BACK.toMillis();
  }

  @Override
  public void work(Consumer<Work> each) {
    work.forEach(each);
  }

  @Override
  public void lateWork(Consumer<Work> each) {
    forEachLate(
        late -> {
          if (late.side() != Side.SHADOW) {
            each.accept(late);
          }
        });
  }

  /** Gives messages stored after the scan, as rows can be written before the ledger has them. */
  private void forEachLate(Consumer<Work> each) {
    tail.awaitStored();
    tail.forEach(
        Instant.ofEpochMilli(span.now()).minus(EvidenceScan.LOOK_BACK),
        scan.selection.lastId(),
        entry -> {
          boolean sent =
              entry.kind() == BlockEntry.Kind.ROUTED || entry.kind() == BlockEntry.Kind.REPLAYED;
          String key = sent ? entry.text(Text.KEY) : null;
          if (key != null) {
            each.accept(
                new Work(key, entry.side(), entry.time(), Work.IN_FLIGHT, entry.text(Text.ID)));
          }
        });
  }

  @Override
  public boolean sampledSince(long time) {
    return tail.sampledSince(time);
  }

  @Override
  public void inertRows(String table, Consumer<String> each) {
    log.forEach(
        (state, keyed, outcome) -> {
          if (outcome.kind() == BlockEntry.Kind.OUTCOME
              && outcome.side() == Side.SHADOW
              && outcome.hasDetails()) {
            ReportedRows.of(outcome.rows(), table, each);
          }
        });
  }

  /** The latest mirrored message of each key, or failing that, any. */
  Map<String, Origin> origins(Set<String> keys) {
    Map<String, Origin> origins = new HashMap<>();
    Map<Long, Long> latest = new HashMap<>();
    keys.forEach(
        key -> latest.put(BlockEntry.HASHER.hashBytesToLong(key.getBytes(UTF_8)), Long.MIN_VALUE));
    if (keys.isEmpty()) {
      return origins;
    }
    log.forEach(
        (state, keyed, outcome) -> {
          long hash = keyed.hash(Text.KEY);
          long rank = (state & paired) == 0 ? 0 : keyed.time();
          if (rank > latest.getOrDefault(hash, Long.MAX_VALUE)) {
            latest.put(hash, rank);
            boolean reported = outcome.kind() == BlockEntry.Kind.OUTCOME;
            String id = (keyed.has(Text.ID) ? keyed : outcome).text(Text.ID);
            origins.put(
                keyed.text(Text.KEY),
                new Origin(id, reported ? outcome.text(Text.OTHER_ID) : null));
          }
        });
    return origins;
  }

  @Override
  public void close() {
    try (work) {
      log.close();
    }
  }
}
