package dev.turnout.store.blocks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.messages.Job;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Packs entries into blocks of about 256 KB. Not thread-safe.
 *
 * <p>A block is its version (1 byte), the position of its names (4), its entries, and its names.
 */
@SuppressWarnings({"EnumOrdinal", "ByteBufferBackingArray"}) // Both are part of the format.
public final class BlockWriter {
  /**
   * Later versions only add flags and kinds that earlier ones never have, so all are read alike.
   */
  static final byte VERSION = 3;

  static final int FIRST_ENTRY = 5;
  private static final int BLOCK_BYTES = 256 << 10;
  private static final int MAX_NAMES = 1000;
  private static final int MAX_TEXT_CHARS = 500;
  private static final byte[] NONE = {};

  private final List<Block> sealed = new ArrayList<>();
  private final Map<String, Integer> names = new LinkedHashMap<>();
  private ByteBuffer buffer = BlockEntry.wrap(new byte[1024]).position(FIRST_ENTRY);
  private long sealedBytes;
  private long firstAt = Long.MAX_VALUE;
  private long lastAt = Long.MIN_VALUE;
  private int entryStart;

  /** Adds an entry for a message that was routed, replayed or seen among the dead letters. */
  public void message(BlockEntry.Kind kind, long time, RoutedMessage routed) {
    Job job = routed.job();
    int flags = routed.copiesCandidate() ? BlockEntry.COPIES_CANDIDATE : 0;
    begin(kind, routed.side(), 0, flags, time, job.type(), routed.reason().label());
    text(job.id());
    text(job.key());
    text(routed.destinationId());
    text(routed.originalId());
    end();
  }

  public void outcome(Side side, ReportedOutcome outcome) {
    attempt(BlockEntry.Kind.OUTCOME, side, outcome);
  }

  /**
   * Adds a call that the router answered for a shadow.
   *
   * @param effects the call, as a JSON list of one effect
   */
  public void call(long time, String messageId, int attempt, byte[] effects) {
    float[] none = new float[0];
    long fingerprint = ThreadLocalRandom.current().nextLong();
    attempt(
        BlockEntry.Kind.CALL,
        Side.SHADOW,
        new ReportedOutcome(
            AttemptResult.RETRY,
            time,
            true,
            fingerprint,
            messageId,
            null,
            attempt,
            null,
            null,
            null,
            none,
            NONE,
            effects,
            null,
            NONE));
  }

  private void attempt(BlockEntry.Kind kind, Side side, ReportedOutcome outcome) {
    int version = name(outcome.version());
    begin(
        kind,
        side,
        outcome.result().ordinal(),
        (outcome.timed() ? BlockEntry.TIMED : 0)
            | (version == 0 ? 0 : BlockEntry.VERSIONED)
            | (outcome.changes().length == 0 ? 0 : BlockEntry.WITH_CHANGES),
        outcome.time(),
        outcome.jobType(),
        outcome.errorType());
    text(outcome.messageId());
    text(outcome.key());
    text(outcome.traceId());
    float[] measures = outcome.measures();
    int details = outcome.rows().length + outcome.effects().length;
    room(23 + 4 * measures.length + details + outcome.changes().length);
    buffer.putLong(outcome.fingerprint()).putInt(outcome.attempt());
    int maskAt = buffer.position();
    int mask = 0;
    buffer.put((byte) 0);
    for (int i = 0; i < measures.length; i++) {
      if (!Float.isNaN(measures[i])) {
        mask |= 1 << i;
        buffer.putFloat(measures[i]);
      }
    }
    buffer.put(maskAt, (byte) mask);
    if (details > 0) {
      buffer.putInt(outcome.rows().length).put(outcome.rows()).put(outcome.effects());
    }
    if (outcome.changes().length > 0) {
      buffer.put(outcome.changes()).putInt(outcome.changes().length);
    }
    if (version != 0) {
      buffer.putChar((char) version);
    }
    end();
  }

  /** Adds a count of untracked messages or of skipped copies. */
  public void count(
      BlockEntry.Kind kind, Side side, long time, @Nullable String label, long count) {
    begin(kind, side, 0, 0, time, null, label);
    endCount(null, null, count);
  }

  /** Adds a count of bad lines. One line's place and excerpt are stored as the id and key. */
  public void badLines(
      Side side, long time, String why, boolean suspect, String place, String excerpt, long count) {
    begin(BlockEntry.Kind.BAD_LINES, side, 0, suspect ? BlockEntry.SUSPECT : 0, time, null, why);
    endCount(place, excerpt, count);
  }

  /** What the blocks written so far take in memory. */
  public long sizeBytes() {
    return sealedBytes + buffer.position() - FIRST_ENTRY;
  }

  /** Returns all blocks written so far, and empties the writer. */
  public List<Block> drain() {
    seal();
    List<Block> blocks = List.copyOf(sealed);
    sealed.clear();
    sealedBytes = 0;
    return blocks;
  }

  private void begin(
      BlockEntry.Kind kind,
      Side side,
      int result,
      int flags,
      long time,
      @Nullable String jobType,
      @Nullable String label) {
    room(BlockEntry.HEADER);
    entryStart = buffer.position();
    firstAt = Math.min(firstAt, time);
    lastAt = Math.max(lastAt, time);
    buffer
        .putInt(0)
        .putInt(kind.ordinal() | side.ordinal() << 8 | result << 16 | flags << 24)
        .putLong(Math.max(0, Math.min(time, BlockEntry.LATEST_TIME)))
        .putInt(name(jobType) | name(label) << 16);
  }

  private void endCount(@Nullable String id, @Nullable String key, long count) {
    text(id);
    text(key);
    text(null);
    room(8);
    buffer.putLong(count);
    end();
  }

  private void end() {
    buffer.putInt(entryStart, buffer.position() - entryStart);
    if (buffer.position() >= BLOCK_BYTES || names.size() >= MAX_NAMES) {
      seal();
    }
  }

  private int name(@Nullable String name) {
    if (name == null) {
      return 0;
    }
    // Looked up first, because making the lambda costs more than the rest of an entry.
    Integer known = names.get(name);
    return known != null ? known : names.computeIfAbsent(shorten(name), added -> names.size() + 1);
  }

  private void text(@Nullable String text) {
    byte[] bytes = text == null ? NONE : shorten(text).getBytes(UTF_8);
    room(2 + bytes.length);
    buffer.putChar((char) bytes.length).put(bytes);
  }

  /** What {@link BlockEntry#hash} gives for an entry that was written with this id or key. */
  public static long hashOf(String text) {
    return BlockEntry.HASHER.hashBytesToLong(shorten(text).getBytes(UTF_8));
  }

  /** Cuts a long text and appends its hash, so that different ids stay different in joins. */
  private static String shorten(String text) {
    return text.length() <= MAX_TEXT_CHARS
        ? text
        : text.substring(0, MAX_TEXT_CHARS - 20)
            + "~"
            + Long.toHexString(BlockEntry.HASHER.hashCharsToLong(text));
  }

  private void room(int bytes) {
    if (buffer.remaining() < bytes) {
      int size = Math.max(2 * buffer.capacity(), buffer.position() + bytes);
      buffer = BlockEntry.wrap(Arrays.copyOf(buffer.array(), size)).position(buffer.position());
    }
  }

  private void seal() {
    if (buffer.position() == FIRST_ENTRY) {
      return;
    }
    buffer.put(0, VERSION).putInt(1, buffer.position());
    names.keySet().forEach(this::text);
    sealed.add(new Block(firstAt, lastAt, Arrays.copyOf(buffer.array(), buffer.position())));
    sealedBytes += buffer.position();
    buffer.position(FIRST_ENTRY);
    names.clear();
    firstAt = Long.MAX_VALUE;
    lastAt = Long.MIN_VALUE;
  }
}
