package dev.turnout.comparator.evidence.summary;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.common.Json;
import dev.turnout.comparator.join.MessageHistory;
import dev.turnout.comparator.join.SideHistory;
import dev.turnout.config.RouteConfig;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.effects.EffectComparer;
import dev.turnout.store.blocks.BlockEntry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Reduces outcomes to what the checks count, with no value: how many effects of each type and rows
 * of each table there were, and how they compared.
 */
public final class DetailOutlines {
  private record Outline(String rows, String effects, String changes) {}

  private static final Outline EMPTY = new Outline("", "", "");

  private final RouteConfig route;
  private final MessageSummariser summariser;
  private final Map<Long, Outline> byFingerprint = new HashMap<>();

  /** Most outlines are alike, and a busy key may have millions. */
  private final Map<Outline, Outline> distinct = new HashMap<>();

  public DetailOutlines(RouteConfig route, MessageSummariser summariser) {
    this.route = route;
    this.summariser = summariser;
  }

  /** Outlines the message's outcomes and calls, unless that was done before. */
  public void add(MessageHistory history) {
    ComparedDetails compared = summariser.compare(history, history.mirroredSide());
    for (BlockEntry entry : history.entries()) {
      if (entry.isAttempt()) {
        Outline outline =
            new Outline(rows(entry), effects(entry, history), compared.toKeepIn(entry));
        byFingerprint.putIfAbsent(
            entry.fingerprint(), distinct.computeIfAbsent(outline, first -> first));
      }
    }
  }

  /** The entry as {@link BlockEntry#forget} gives it, with its outline. */
  public byte[] forget(BlockEntry entry, long keyHash) {
    Outline outline =
        entry.isAttempt() ? byFingerprint.getOrDefault(entry.fingerprint(), EMPTY) : EMPTY;
    return entry.forget(
        keyHash,
        outline.rows().getBytes(UTF_8),
        outline.effects().getBytes(UTF_8),
        outline.changes().getBytes(UTF_8));
  }

  private static String rows(BlockEntry outcome) {
    if (!outcome.hasRows()) {
      return "";
    }
    Map<String, List<Map<String, String>>> tables = new TreeMap<>();
    ReportedRows.countByTable(outcome.rows())
        .forEach((table, count) -> tables.put(table, Collections.nCopies(count, Map.of())));
    return Json.write(tables);
  }

  /** A retry repeats effects, so the first attempt that has any gets those of the whole run. */
  private String effects(BlockEntry outcome, MessageHistory history) {
    if (!outcome.hasEffects()) {
      return "";
    }
    SideHistory run = history.onSide(outcome.side());
    List<Map<String, String>> effects = new ArrayList<>();
    if (run.attempts().stream()
        .filter(BlockEntry::hasEffects)
        .limit(1)
        .anyMatch(first -> first.fingerprint() == outcome.fingerprint())) {
      try {
        EffectComparer.countByType(route.effects(), OutputCounter.effectsOf(run))
            .forEach(
                (type, count) -> effects.addAll(Collections.nCopies(count, Map.of("type", type))));
      } catch (RowsException unreadable) {
        return "{}";
      }
    }
    return Json.write(effects);
  }
}
