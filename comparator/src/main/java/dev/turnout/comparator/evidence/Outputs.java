package dev.turnout.comparator.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.comparator.join.Leg;
import dev.turnout.comparator.join.Names;
import dev.turnout.config.EffectsConfig;
import dev.turnout.rows.EffectComparer;
import dev.turnout.rows.RowsException;
import dev.turnout.store.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts a message's effects by type and its reported rows by table. */
final class Outputs {
  /** Names past this many are counted together, so that ids in them cannot fill the memory. */
  private static final int MOST_NAMES = 100;

  private final EffectsConfig config;
  private final Set<String> names = new HashSet<>();
  private final Map<Output, String> events = new HashMap<>();
  private @Nullable String problem;

  Outputs(EffectsConfig config) {
    this.config = config;
  }

  /** The effects of every attempt, as JSON, oldest first. */
  static List<String> effectsOf(Leg leg) {
    List<String> effects = new ArrayList<>(1);
    for (Entry attempt : leg.attempts()) {
      if (attempt.hasEffects()) {
        effects.add(new String(attempt.effects(), UTF_8));
      }
    }
    return effects;
  }

  /** The {@link Output#event() counter names} of the thresholds that a finished run reaches. */
  List<String> of(Leg leg, boolean failed) {
    if (!leg.hasDetails()) {
      return List.of();
    }
    List<String> found = new ArrayList<>(2);
    try {
      EffectComparer.countByType(config, effectsOf(leg))
          .forEach((type, count) -> add(found, true, failed, type, count));
    } catch (RowsException e) {
      problem = e.getMessage();
    }
    Entry finish = leg.finishWithRows();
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
    for (int atLeast = 1; atLeast <= count; atLeast = Output.next(atLeast)) {
      String event =
          events.computeIfAbsent(
              new Output(effect, failed, listed ? name : Names.OTHER_NAME, atLeast), Output::event);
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
