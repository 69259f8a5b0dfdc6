package dev.turnout.comparator.forget;

import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.evidence.RouteActivity;
import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.summary.DetailOutlines;
import dev.turnout.comparator.evidence.summary.MessageSummariser;
import dev.turnout.comparator.evidence.summary.ResultReader;
import dev.turnout.comparator.join.MessageHistory;
import dev.turnout.comparator.join.MessageIds;
import dev.turnout.comparator.join.MessageJoin;
import dev.turnout.comparator.join.NameTable;
import dev.turnout.comparator.tally.ComparisonProgress;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockEntry.Kind;
import dev.turnout.store.blocks.BlockEntry.Text;
import dev.turnout.store.blocks.BlockWriter;
import dev.turnout.store.tables.EvidenceTable;
import java.io.ByteArrayOutputStream;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds a key's entries in a route's evidence, and gives their anonymous forms. Messages that were
 * forgotten earlier are included, because their outcomes may have arrived since.
 */
final class KeyMessages {
  /** Of the key itself, and of each hash that the evidence may hold in its place. */
  final Set<Long> keyHashes;

  /** The pages that hold something to erase. */
  final List<EvidenceTable.Page> pages = new ArrayList<>();

  final Set<String> ids = new HashSet<>();
  final LongSummaryStatistics times = new LongSummaryStatistics();
  long messages;
  long outcomes;
  long unfinished;

  private final NameTable names;
  private final RouteActivity activity;
  private final DetailOutlines outlines;
  private final Set<Long> idHashes = new HashSet<>();
  private final Set<Long> queueIdHashes = new HashSet<>();
  private final Map<Long, Long> pseudonyms = new HashMap<>();
  private final SecureRandom random = new SecureRandom();
  private final BitSet ownErrors = new BitSet();
  private final BitSet sharedNames = new BitSet();
  private boolean pageHasAny;

  KeyMessages(RouteConfig route, String key) {
    keyHashes = route.storedKeys(key).stream().map(BlockWriter::hashOf).collect(Collectors.toSet());
    names = new NameTable(route.jobTypes());
    ResultReader reader = new ResultReader(route, names);
    activity = new RouteActivity(route, names, reader, new EvidenceSpan(0, 0, 0, true), true);
    outlines = new DetailOutlines(route, new MessageSummariser(route, reader, activity));
  }

  /** Reads the evidence twice, since an outcome may be stored before its ledger entry. */
  void find(Store store, String route, ComparisonProgress progress) {
    EvidenceTable evidence = store.evidence();
    EvidenceTable.Selection all = evidence.after(route, 0);
    names.forEach(
        evidence,
        all,
        this::learnIds,
        part -> progress.reached("finding the key's messages", part));
    try (MessageJoin join = new MessageJoin(all.bytes())) {
      for (EvidenceTable.Page page : all.pages()) {
        pageHasAny = false;
        evidence.read(page).forEach(block -> names.forEach(block, entry -> gather(entry, join)));
        if (pageHasAny) {
          pages.add(page);
        }
        progress.reached("finding their outcomes", (double) page.ids()[0] / all.lastId());
      }
      join.drain(this::add, part -> progress.reached("comparing them", part));
    }
  }

  private void learnIds(BlockEntry entry) {
    if (MessageIds.isJoined(entry) && (hasKey(entry) || entry.forgotten())) {
      idHashes.add(MessageIds.primary(entry));
      if (!entry.isAttempt() && entry.has(Text.OTHER_ID)) {
        idHashes.add(MessageIds.deliveredAs(entry));
        queueIdHashes.add(entry.hash(Text.OTHER_ID));
      }
    }
  }

  private void gather(BlockEntry entry, MessageJoin join) {
    boolean own = isOwn(entry);
    // Reported rows are compared only if their side reports rows for some message.
    if (entry.kind() == Kind.OUTCOME
        && entry.hasRows()
        && !activity.of(entry.side()).reportsRows()) {
      activity.add(entry);
    }
    sharedNames.set(entry.jobType());
    sharedNames.set(entry.version());
    // The reason for a bad line may quote a part of it.
    boolean quotes = entry.kind() == Kind.BAD_LINES && names.of(entry.label()).contains("\"");
    (quotes || (own && entry.isAttempt()) ? ownErrors : sharedNames).set(entry.label());
    pageHasAny |= own || hasExcerpt(entry);
    if (own && MessageIds.isJoined(entry)) {
      join.add(entry);
    } else if (hasKey(entry)) {
      messages++;
    }
  }

  private void add(MessageHistory history) {
    outlines.add(history);
    List<BlockEntry> fresh =
        history.entries().stream().filter(entry -> !entry.forgotten()).toList();
    outcomes += fresh.stream().filter(BlockEntry::isAttempt).count();
    if (fresh.stream().anyMatch(this::hasKey)) {
      messages++;
      fresh.forEach(entry -> times.accept(entry.time()));
      Stream.ofNullable(history.id()).forEach(ids::add);
      boolean open =
          Stream.of(Side.values())
              .map(history::onSide)
              .anyMatch(run -> run.isInvolved() && run.finalOutcome() == null && !run.dead());
      unfinished += open ? 1 : 0;
    }
  }

  private boolean hasKey(BlockEntry entry) {
    return entry.kind() != Kind.BAD_LINES
        && entry.has(Text.KEY)
        && keyHashes.contains(entry.hash(Text.KEY));
  }

  /** A ledger entry that names another key belongs to that key, whatever its id. */
  private boolean isOwn(BlockEntry entry) {
    return hasKey(entry)
        || entry.forgotten()
        || (MessageIds.isJoined(entry)
            && (entry.isAttempt() || !entry.has(Text.KEY))
            && (idHashes.contains(MessageIds.primary(entry))
                || idHashes.contains(MessageIds.reportedAs(entry))));
  }

  /** Nothing tells whose data a line that is no outcome holds, so all excerpts go. */
  private static boolean hasExcerpt(BlockEntry entry) {
    return entry.kind() == Kind.BAD_LINES && entry.has(Text.KEY);
  }

  boolean includes(String messageId) {
    long hash = BlockWriter.hashOf(messageId);
    return idHashes.contains(hash) || queueIdHashes.contains(hash);
  }

  /** The error types that no other message has, which may therefore say something of the key. */
  Set<String> errorTypes() {
    return ownErrors.stream()
        .filter(name -> name > NameTable.OTHER && !sharedNames.get(name))
        .mapToObj(names::of)
        .filter(name -> !name.startsWith(Mentions.FORGOTTEN))
        .collect(Collectors.toSet());
  }

  /** A random hash in the same group, so that the checks still see one key's failures as one. */
  long pseudonym(long hash) {
    return pseudonyms.computeIfAbsent(
        hash,
        real ->
            random
                .longs()
                .filter(drawn -> Bin.groupOf(drawn) == Bin.groupOf(real))
                .findFirst()
                .orElseThrow());
  }

  /** Any entry, without what it holds of the key. */
  byte[] erase(BlockEntry entry) {
    if (hasExcerpt(entry)) {
      return entry.withoutExcerpt();
    }
    return isOwn(entry) && !entry.forgotten()
        ? outlines.forget(entry, pseudonym(entry.hash(Text.KEY)))
        : entry.toBytes();
  }

  /** The same for a message in a checkpoint, which may have outlived its blocks. */
  byte[] eraseMessage(List<BlockEntry> entries) {
    entries.stream().filter(this::hasKey).forEach(this::learnIds);
    if (entries.stream().anyMatch(this::isOwn)) {
      outlines.add(new MessageHistory().of(entries));
    }
    ByteArrayOutputStream erased = new ByteArrayOutputStream();
    entries.forEach(entry -> erased.writeBytes(erase(entry)));
    return erased.toByteArray();
  }
}
