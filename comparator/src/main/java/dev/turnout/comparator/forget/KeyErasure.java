package dev.turnout.comparator.forget;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.common.Json;
import dev.turnout.comparator.Period;
import dev.turnout.comparator.ReportGenerator;
import dev.turnout.comparator.guard.CheckpointRewriter;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.tally.ComparisonProgress;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.tables.ErasureTable;
import dev.turnout.store.tables.EvidenceTable;
import dev.turnout.store.tables.HistoryEntry;
import dev.turnout.store.tables.SideReading;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Makes one key's evidence anonymous. Each message still counts with its times, its result and
 * whether it differed, so no verdict improves. Running it again completes an interrupted run.
 */
public final class KeyErasure {
  /** The fields of the JSON notes that hold sentences or ids. */
  private static final Pattern PROSE =
      Pattern.compile("(\"(?:text|detail|message_?[Ii]d)\":)(\"(?:[^\"\\\\]++|\\\\.)*+\")");

  private static final String HELD =
      "The tables differed or could not be read when a key was forgotten, and its rows can no longer be compared. A new version or a new step starts afresh.";

  /**
   * @param unfinished messages that lack a side's final outcome, which may yet be stored
   */
  public record Found(long messages, long outcomes, long unfinished) {}

  private final Store store;
  private final RouteConfig route;
  private final ComparisonProgress progress;
  private final KeyMessages messages;
  private final Set<String> errorTypes;
  private final Mentions mentions;

  /** Reads all of the route's evidence, and changes nothing. */
  public KeyErasure(Store store, RouteConfig route, String key, ComparisonProgress progress) {
    this.store = store;
    this.route = route;
    this.progress = progress;
    messages = new KeyMessages(route, key);
    messages.find(store, route.name(), progress);
    errorTypes = messages.errorTypes();
    mentions =
        new Mentions(Stream.concat(route.storedKeys(key).stream(), errorTypes.stream()).toList());
  }

  public Found found() {
    return new Found(messages.messages, messages.outcomes, messages.unfinished);
  }

  /** The ids of the key's messages that are not forgotten yet. */
  public Set<String> ids() {
    return Collections.unmodifiableSet(messages.ids);
  }

  /** Whether the message is the key's, or was forgotten before. */
  public boolean includes(String messageId) {
    return messages.includes(messageId);
  }

  public Mentions mentions() {
    return mentions;
  }

  /**
   * Checks that read the user's database cannot find a forgotten key there. If one has found a
   * difference that it does not accept, this keeps the time of the key's messages from passing, and
   * returns true. It also gives the invariants a last look at the key's work. Call it before
   * erasing.
   */
  public boolean holdTableAborts(Config config) {
    if (messages.times.getCount() == 0
        || (route.rows().isEmpty()
            && route.capture() == null
            && route.abort().invariants().isEmpty())) {
      return false;
    }
    Instant first = Instant.ofEpochMilli(messages.times.getMin());
    Instant last = Instant.ofEpochMilli(messages.times.getMax());
    Instant from = Collections.min(List.of(first, store.now().minus(Duration.ofDays(1))));
    // The guard judges the step alone, where earlier traffic cannot dilute a difference.
    Optional<Instant> step =
        store.history().between(route.name(), from, last).stream()
            .filter(HistoryEntry::startsStep)
            .map(HistoryEntry::at)
            .max(Comparator.naturalOrder());
    if (Stream.concat(Stream.of(from), step.stream())
        .noneMatch(start -> tablesDiffer(config, start))) {
      return false;
    }
    store
        .readings()
        .add(
            route.name(),
            Stream.of(Side.CANDIDATE, Side.SHADOW)
                .map(
                    side ->
                        new SideReading(
                            side, SideReading.Subject.FORGOTTEN, last, null, null, first, HELD))
                .toList());
    return true;
  }

  private boolean tablesDiffer(Config config, Instant from) {
    RouteReport report =
        requireNonNull(
            new ReportGenerator(config, store, progress)
                .report(List.of(route.name()), Period.since(from), false)
                .routes()
                .get(route.name()));
    return report.checks().stream().anyMatch(this::dependsOnTables)
        || report.rows().values().stream().anyMatch(rows -> rows.problem() != null);
  }

  private boolean dependsOnTables(Check check) {
    return switch (check.name()) {
      case "evidence" -> check.side() == null;
      case "row_groups" -> check.status() != Verdict.PASS;
      case "row_mismatch" ->
          !route.rows().isEmpty()
              && check.status() != Verdict.PASS
              && requireNonNullElse(check.observed(), 0.0) > 0;
      default -> false;
    };
  }

  /** Rewrites the blocks, the history, the notes and the guard's checkpoint. */
  public void erase() {
    ErasureTable tables = store.erasure(route.name());
    int done = 0;
    for (EvidenceTable.Page page : messages.pages) {
      for (long id : page.ids()) {
        tables.rewriteBlock(
            id,
            block ->
                block.rewrite(
                    messages::erase,
                    name -> errorTypes.contains(name) ? Mentions.FORGOTTEN : name));
      }
      progress.reached("erasing", (double) ++done / messages.pages.size());
    }
    tables.rewriteHistory(mentions::eraseFrom);
    tables.rewriteNotes(this::eraseFromNote);
    // Last, because it makes a running guard read the rest again.
    store
        .checkpoints()
        .erase(
            route.name(),
            new CheckpointRewriter(messages::eraseMessage, errorTypes::contains)::rewrite);
  }

  private String eraseFromNote(String note) {
    String erased =
        PROSE
            .matcher(note)
            .replaceAll(
                field -> {
                  String text = Json.read(field.group(2), String.class).orElseThrow();
                  return Matcher.quoteReplacement(
                      field.group(1) + Json.write(mentions.eraseFrom(text)));
                });
    // Legacy's baseline excuses the failures of some keys, by their hash.
    if (note.contains("\"proneKeys\"")) {
      for (long hash : messages.keyHashes) {
        erased = erased.replace("\"" + hash + "\"", "\"" + messages.pseudonym(hash) + "\"");
      }
    }
    return erased;
  }
}
