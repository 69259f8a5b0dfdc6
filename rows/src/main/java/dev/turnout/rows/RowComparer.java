package dev.turnout.rows;

import dev.turnout.config.Percent;
import dev.turnout.config.RowsConfig;
import dev.turnout.messages.Side;
import dev.turnout.rows.sources.Packed;
import dev.turnout.rows.spill.KeyGroups;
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
  private final Progress progress;
  private final long budgetBytes;

  public RowComparer(RowsConfig config, RowEvidence evidence, Progress progress) {
    this(config, evidence, progress, BUDGET_BYTES);
  }

  RowComparer(RowsConfig config, RowEvidence evidence, Progress progress, long budgetBytes) {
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
    try (KeyGroups groups = new KeyGroups(budgetBytes)) {
      Layout layout;
      Scope scope;
      Sieve sieve;
      // The connections close before the slow part, so no snapshot is held for long.
      try (Sides sides = new Sides(config, reference, Side.SHADOW, evidence)) {
        layout = sides.layout();
        scope = new Scope(layout, config.sample(), config.all() ? null : evidence::mirroredKeys);
        sieve = new Sieve(layout, groups, progress, budgetBytes / 2);
        sides.inParallel(
            legacy -> {
              Sieve.Feed feed = sieve.new Feed(legacy);
              sides.read(legacy, scope, feed::add);
              feed.end();
            });
        new RouteKeyCheck(config, layout, sides, List.of(scope), evidence.keyName()).run();
      }
      sieve.flush();
      return judge(reference, layout, scope, sieve, groups, config.all() ? null : history);
    }
  }

  /** Compares the rows of legacy's keys with those of the candidate's keys, statistically. */
  public SplitResult compareSplit() {
    // A row's weight depends on how many its key has, which is known only once all are read.
    try (KeyGroups groups = new KeyGroups(budgetBytes)) {
      Layout layout;
      GroupProfile legacy;
      GroupProfile candidate;
      AtomicLong read = new AtomicLong();
      try (Sides sides = new Sides(config, Side.CANDIDATE, evidence)) {
        layout = sides.layout();
        Scope legacyKeys = liveKeys(layout, Side.LEGACY);
        Scope candidateKeys = liveKeys(layout, Side.CANDIDATE);
        legacy = new GroupProfile(layout, true, legacyKeys.keyCount());
        candidate = new GroupProfile(layout, false, candidateKeys.keyCount());
        sides.inParallel(
            isLegacy ->
                sides.read(
                    isLegacy,
                    isLegacy ? legacyKeys : candidateKeys,
                    row -> {
                      String key = layout.routeKeyOf(new Packed(row), isLegacy);
                      synchronized (groups) {
                        groups.add(Layout.HASHER.hashCharsToLong(key), isLegacy, row);
                        if (read.incrementAndGet() % 4096 == 0) {
                          progress.update(read.get(), 0);
                        }
                      }
                    }));
        List<Scope> scopes = List.of(legacyKeys, candidateKeys);
        new RouteKeyCheck(config, layout, sides, scopes, evidence.keyName()).run();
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
    try (Sides sides = new Sides(config, Side.SHADOW, evidence)) {
      Layout layout = sides.layout();
      Scope scope = new Scope(layout, Percent.ALL, keys -> keys.accept(routeKey));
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
                            Layout.show(
                                layout.compared(), new Packed(row), legacy, Integer.MAX_VALUE));
                  }));
      return rows;
    }
  }

  private RowResult judge(
      Side reference,
      Layout layout,
      Scope scope,
      Sieve sieve,
      KeyGroups groups,
      @Nullable KeyHistory history) {
    Tally tally = new Tally();
    tally.matched(sieve.matched());
    KeyJudge judge =
        new KeyJudge(
            layout, scope, () -> new Scope(layout, Percent.ALL, evidence::pendingKeys), tally);
    long read = sieve.read();
    AtomicLong compared = new AtomicLong(2 * sieve.matched());
    try (EarlierWork earlier = new EarlierWork(config, layout, scope, judge, tally, budgetBytes)) {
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

  private Scope liveKeys(Layout layout, Side side) {
    return new Scope(layout, config.sample(), keys -> evidence.liveKeys(side, keys));
  }

  static void stopIfInterrupted() {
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
