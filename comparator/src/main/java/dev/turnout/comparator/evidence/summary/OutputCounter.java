package dev.turnout.comparator.evidence.summary;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.comparator.evidence.bins.OutputThreshold;
import dev.turnout.comparator.join.NameTable;
import dev.turnout.comparator.join.SideHistory;
import dev.turnout.config.EffectsConfig;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.effects.EffectComparer;
import dev.turnout.store.blocks.BlockEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts a message's effects by type and its reported rows by table. */
final class OutputCounter {
  /** Names past this many are counted together, so that ids in them cannot fill the memory. */
  private static final int MOST_NAMES = 100;

  private final EffectsConfig config;
  private final Set<String> names = new HashSet<>();
  private final Map<OutputThreshold, String> events = new HashMap<>();
  private @Nullable String problem;

  OutputCounter(EffectsConfig config) {
    this.config = config;
  }

  /** The effects of every attempt, as JSON, oldest first. */
  static List<String> effectsOf(SideHistory onSide) {
    List<String> effects = new ArrayList<>(1);
    for (BlockEntry attempt : onSide.attempts()) {
      if (attempt.hasEffects()) {
        effects.add(new String(attempt.effects(), UTF_8));
      }
    }
    return effects;
  }

  /**
   * The {@link OutputThreshold#event() counter names} of the thresholds that a finished run
   * reaches.
   */
  List<String> of(SideHistory onSide, boolean failed) {
    if (!onSide.hasDetails()) {
      return List.of();
    }
    List<String> found = new ArrayList<>(2);
    try {
      EffectComparer.countByType(config, effectsOf(onSide))
          .forEach((type, count) -> add(found, true, failed, type, count));
    } catch (RowsException e) {
      problem = e.getMessage();
    }
    BlockEntry finish = onSide.finalOutcomeWithRows();
    if (!failed && finish != null && finish.hasRows()) {
      ReportedRows.countByTable(finish.rows())
          .forEach((table, count) -> add(found, false, false, table, count));
    }
    return found;
  }

  private void add(List<String> found, boolean effect, boolean failed, String name, int count) {
    if (config.ignore().contains(name)) {
      return;
    }
    boolean listed = names.contains(name) || (names.size() < MOST_NAMES && names.add(name));
    for (int atLeast = 1; atLeast <= count; atLeast = OutputThreshold.next(atLeast)) {
      String event =
          events.computeIfAbsent(
              new OutputThreshold(effect, failed, listed ? name : NameTable.OTHER_NAME, atLeast),
              OutputThreshold::event);
      if (listed || !found.contains(event)) {
        found.add(event);
      }
    }
  }

  /** Why some effects could not be read since the last call; null if all could. */
  @Nullable String takeProblem() {
    String was = problem;
    problem = null;
    return was;
  }
}
