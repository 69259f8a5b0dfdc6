package dev.turnout.rows;

import dev.turnout.config.Percent;
import dev.turnout.config.RowsConfig;
import dev.turnout.messages.Side;
import dev.turnout.rows.history.EarlierWorkFilter;
import dev.turnout.rows.pairing.DifferenceTally;
import dev.turnout.rows.pairing.IdenticalRowMatcher;
import dev.turnout.rows.pairing.KeyJudge;
import dev.turnout.rows.selection.ColumnLayout;
import dev.turnout.rows.selection.RouteKeyCheck;
import dev.turnout.rows.selection.RowScope;
import dev.turnout.rows.selection.RowSourcePair;
import dev.turnout.rows.sources.PackedRow;
import dev.turnout.rows.spill.RowGrouper;
import dev.turnout.rows.split.SideProfile;
import dev.turnout.rows.split.SplitJudge;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Compares the rows that two consumers wrote. Each call opens its own read-only connections, blocks
 * until it is done, and throws {@link RowsException} when the answer is unknown. Memory does not
 * grow with the number of rows.
 */
public final class RowComparer {
  private static final long BUDGET_BYTES = 64 << 20;

  private final RowsConfig config;
  private final RowEvidence evidence;
  private final RowProgress progress;
  private final long budgetBytes;

  public RowComparer(RowsConfig config, RowEvidence evidence, RowProgress progress) {
    this(config, evidence, progress, BUDGET_BYTES);
  }

  RowComparer(RowsConfig config, RowEvidence evidence, RowProgress progress, long budgetBytes) {
    this.config = config;
    this.evidence = evidence;
    this.progress = progress;
    this.budgetBytes = budgetBytes;
  }

  /**
   * A live side against the shadow, key by key. The result says "legacy" for the reference, and
   * columns keep legacy's names.
   *
   * @param reference the side on which the evidence's mirrored keys ran
   */
  public RowResult compare(Side reference) {
    return compare(reference, null);
  }

  /** Also leaves out rows that earlier messages explain, except with {@code scope: all}. */
  public RowResult compare(Side reference, @Nullable KeyHistory history) {
    if (reference == Side.SHADOW) {
      throw new IllegalArgumentException("the shadow cannot be compared with itself");
    }
    try (RowGrouper groups = new RowGrouper(budgetBytes)) {
      ColumnLayout layout;
      RowScope scope;
      IdenticalRowMatcher matcher;
      // The connections close before the slow part, so no snapshot is held for long.
      try (RowSourcePair sides =
          new RowSourcePair(config, reference, Side.SHADOW, evidence::inertRows)) {
        layout = sides.layout();
        scope = new RowScope(layout, config.sample(), config.all() ? null : evidence::mirroredKeys);
        matcher = new IdenticalRowMatcher(layout, groups, progress, budgetBytes / 2);
        sides.inParallel(
            legacy -> {
              IdenticalRowMatcher.Feed feed = matcher.new Feed(legacy);
              sides.read(legacy, scope, feed::add);
              feed.end();
            });
        new RouteKeyCheck(config, sides, List.of(scope), evidence.keyName()).run();
      }
      matcher.flush();
      return judge(reference, layout, scope, matcher, groups, config.all() ? null : history);
    }
  }

  /** Compares the rows of legacy's keys with those of the candidate's keys, statistically. */
  public SplitResult compareSplit() {
    // A row's weight depends on how many its key has, which is known only once all are read.
    try (RowGrouper groups = new RowGrouper(budgetBytes)) {
      ColumnLayout layout;
      SideProfile legacy;
      SideProfile candidate;
      AtomicLong read = new AtomicLong();
      try (RowSourcePair sides =
          new RowSourcePair(config, Side.LEGACY, Side.CANDIDATE, evidence::inertRows)) {
        layout = sides.layout();
        RowScope legacyKeys = liveKeys(layout, Side.LEGACY);
        RowScope candidateKeys = liveKeys(layout, Side.CANDIDATE);
        legacy = new SideProfile(layout, true, legacyKeys.keyCount());
        candidate = new SideProfile(layout, false, candidateKeys.keyCount());
        sides.inParallel(
            isLegacy ->
                sides.read(
                    isLegacy,
                    isLegacy ? legacyKeys : candidateKeys,
                    row -> {
                      String key = layout.routeKeyOf(new PackedRow(row), isLegacy);
                      synchronized (groups) {
                        groups.add(ColumnLayout.HASHER.hashCharsToLong(key), isLegacy, row);
                        if (read.incrementAndGet() % 4096 == 0) {
                          progress.update(read.get(), 0);
                        }
                      }
                    }));
        List<RowScope> scopes = List.of(legacyKeys, candidateKeys);
        new RouteKeyCheck(config, sides, scopes, evidence.keyName()).run();
      }
      AtomicLong compared = new AtomicLong();
      groups.forEachRun(
          (isLegacy, count, rows) -> {
            (isLegacy ? legacy : candidate).addKey(count, rows);
            advance(read.get(), compared, count);
          });
      progress.update(read.get(), compared.get());
      return new SplitJudge(legacy, candidate).result(layout);
    }
  }

  /** What legacy and the shadow wrote for one route key, whatever the scope and sample. */
  public KeyRows rowsOf(String routeKey) {
    try (RowSourcePair sides =
        new RowSourcePair(config, Side.LEGACY, Side.SHADOW, evidence::inertRows)) {
      ColumnLayout layout = sides.layout();
      RowScope scope = new RowScope(layout, Percent.ALL, keys -> keys.accept(routeKey));
      KeyRows rows = new KeyRows(new ArrayList<>(), new ArrayList<>());
      AtomicLong bytes = new AtomicLong();
      sides.inParallel(
          legacy ->
              sides.read(
                  legacy,
                  scope,
                  row -> {
                    if (bytes.addAndGet(row.length + 200L * layout.read().size()) > budgetBytes) {
                      throw new RowsException("this key has too many rows to export");
                    }
                    (legacy ? rows.legacy() : rows.shadow())
                        .add(
                            ColumnLayout.show(
                                layout.compared(), new PackedRow(row), legacy, Integer.MAX_VALUE));
                  }));
      return rows;
    }
  }

  private RowResult judge(
      Side reference,
      ColumnLayout layout,
      RowScope scope,
      IdenticalRowMatcher matcher,
      RowGrouper groups,
      @Nullable KeyHistory history) {
    DifferenceTally tally = new DifferenceTally();
    tally.matched(matcher.matched());
    KeyJudge judge =
        new KeyJudge(
            layout, scope, () -> new RowScope(layout, Percent.ALL, evidence::pendingKeys), tally);
    long read = matcher.read();
    AtomicLong compared = new AtomicLong(2 * matcher.matched());
    try (EarlierWorkFilter earlier =
        new EarlierWorkFilter(config, layout, scope, judge, tally, budgetBytes)) {
      KeyJudge.Differences rest = history == null ? judge::count : earlier;
      groups.forEach(
          (legacy, shadow) -> {
            judge.judge(legacy, shadow, rest);
            advance(read, compared, (long) legacy.size() + shadow.size());
          });
      if (history != null) {
        earlier.settle(reference, evidence, history);
      }
    }
    progress.update(read, compared.get());
    return tally.result(column -> tally.pairs(), reference, judge.differingKeys());
  }

  private RowScope liveKeys(ColumnLayout layout, Side side) {
    return new RowScope(layout, config.sample(), keys -> evidence.liveKeys(side, keys));
  }

  public static void stopIfInterrupted() {
    if (Thread.currentThread().isInterrupted()) {
      throw new RowsException("the comparison was interrupted");
    }
  }

  private void advance(long read, AtomicLong compared, long rows) {
    stopIfInterrupted();
    if (compared.addAndGet(rows) % 4096 < rows) {
      progress.update(read, compared.get());
    }
  }
}
