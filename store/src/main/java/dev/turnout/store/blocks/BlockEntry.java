package dev.turnout.store.blocks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.turnout.messages.Side;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * A reusable view of one entry in a {@link Block}. It allocates nothing until asked for text.
 *
 * <p>Little-endian: length (4 bytes), kind, side, result and flags (1 each), time (8), job type and
 * label (2 each, as places in a list of names), then three texts (2 for the length, then UTF-8) and
 * a tail that depends on the kind.
 */
@SuppressWarnings({"EnumOrdinal", "ByteBufferBackingArray"}) // Both are part of the format.
public final class BlockEntry {
  /** Blocks hold the ordinal, so add new ones at the end. */
  public enum Kind {
    /** A destination confirmed the message. The label is the reason for its side. */
    ROUTED,
    /** A recorded copy was sent to the shadow queue again. */
    REPLAYED,
    /** An attempt. The label is its error type. */
    OUTCOME,
    /** The message was seen among a side's dead letters. */
    DEAD,
    /** A count of routed messages that have no entry of their own. */
    UNTRACKED,
    /** A count of copies that were not made. The label is the cause. */
    SKIPPED,
    /** A count of lines that hold no outcome. The label says why, and the texts give a sample. */
    BAD_LINES,
    /**
     * An HTTP call that the router answered for a shadow, laid out as an outcome with one effect.
     */
    CALL
  }

  /** An entry's texts. Empty stands for absent. */
  public enum Text {
    ID,
    KEY,
    /** An outcome's trace id, or the id that a message's destination gave it. */
    OTHER_ID
  }

  public static final Hasher64 HASHER = Hashing.komihash5_0();

  static final int HEADER = 20;
  static final int TIMED = 1;
  static final int SUSPECT = 1;
  static final int VERSIONED = 2;
  static final int COPIES_CANDIDATE = 4;
  static final int WITH_CHANGES = 8;
  private static final int FORGOTTEN = 16;

  /** Each text of a forgotten entry is this and a hash, in hexadecimal. */
  private static final String HASHED = "forgotten-";

  private static final int TIME_BITS = 44;
  static final long LATEST_TIME = (1L << TIME_BITS) - 1;
  private static final long LONGEST_DELAY_SECONDS = (1L << (Long.SIZE - TIME_BITS)) - 1;
  private static final Kind[] KINDS = Kind.values();
  private static final Side[] SIDES = Side.values();
  private static final AttemptResult[] RESULTS = AttemptResult.values();

  private ByteBuffer buffer = ByteBuffer.allocate(0);
  private int start;

  /** The buffer must be little-endian and wrap a whole array; see {@link #wrap}. */
  public BlockEntry moveTo(ByteBuffer entries, int position) {
    buffer = entries;
    start = position;
    return this;
  }

  public static ByteBuffer wrap(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  public int length() {
    return buffer.getInt(start);
  }

  public void copyTo(ByteBuffer target) {
    target.put(buffer.array(), start, length());
  }

  public Kind kind() {
    return KINDS[buffer.get(start + 4)];
  }

  public Side side() {
    return SIDES[buffer.get(start + 5)];
  }

  public AttemptResult result() {
    return RESULTS[buffer.get(start + 6)];
  }

  /** Whether an outcome gave its own time. */
  public boolean timed() {
    return (buffer.get(start + 7) & TIMED) != 0;
  }

  /** Whether bad lines look like outcomes, as opposed to a log's other records. */
  public boolean suspect() {
    return (buffer.get(start + 7) & SUSPECT) != 0;
  }

  /** For a shadow copy, whether its original went to the candidate and not to legacy. */
  public boolean copiesCandidate() {
    return (buffer.get(start + 7) & COPIES_CANDIDATE) != 0;
  }

  /** Whether it is an outcome or a call, which are laid out alike. */
  public boolean isAttempt() {
    return kind() == Kind.OUTCOME || kind() == Kind.CALL;
  }

  /** Whether {@link #forget} made it. */
  public boolean forgotten() {
    return (buffer.get(start + 7) & FORGOTTEN) != 0;
  }

  /** Epoch milliseconds. */
  public long time() {
    return buffer.getLong(start + 8) & LATEST_TIME;
  }

  /**
   * Records in memory when the entry reached the store, so that it can be used without its block.
   * An entry dated later than that comes from a wrong clock, and its time is lowered.
   */
  public void stamp(long arrivedAt) {
    long time = Math.max(0, Math.min(time(), arrivedAt));
    long delaySeconds = Math.max(0, Math.min((arrivedAt - time) / 1000, LONGEST_DELAY_SECONDS));
    buffer.putLong(start + 8, delaySeconds << TIME_BITS | time);
  }

  /**
   * The time given to {@link #stamp}, up to a second early, and at most 12 days after {@link
   * #time}. Without a stamp it is the entry's time.
   */
  public long arrivedAt() {
    return time() + 1000 * (buffer.getLong(start + 8) >>> TIME_BITS);
  }

  /** An index into the list of names; zero for none. */
  public int jobType() {
    return buffer.getChar(start + 16);
  }

  /** An index into the list of names; zero for none. */
  public int label() {
    return buffer.getChar(start + 18);
  }

  /** Sets indexes into another list of names, so that the entry can be used without its block. */
  public void rename(int jobType, int label) {
    buffer.putChar(start + 16, (char) jobType).putChar(start + 18, (char) label);
  }

  /** An outcome's version, as an index into the list of names; zero for none. */
  public int version() {
    return isVersioned() ? buffer.getChar(changesEnd()) : 0;
  }

  /** Like {@link #rename}. An entry without a version stays without one. */
  public void renameVersion(int version) {
    if (isVersioned()) {
      buffer.putChar(changesEnd(), (char) version);
    }
  }

  public boolean has(Text text) {
    return buffer.getChar(skip(text.ordinal())) > 0;
  }

  public @Nullable String text(Text text) {
    int at = skip(text.ordinal());
    int length = buffer.getChar(at);
    return length == 0 ? null : new String(buffer.array(), at + 2, length, UTF_8);
  }

  public long hash(Text text) {
    return hashAt(skip(text.ordinal()));
  }

  /** For a copy, whether the id that its live queue gave the original is known. */
  public boolean hasOriginalId() {
    return buffer.getChar(tail()) > 0;
  }

  public long originalIdHash() {
    return hashAt(tail());
  }

  /** The count, for the kinds of entry that hold one. */
  public long count() {
    return buffer.getLong(tail());
  }

  // An outcome's tail: fingerprint (8), attempt (4), a bit per measure (1), those measures (4
  // each), then, if it has either, the length of its rows (4), its rows and its effects. Then come
  // its changes and their length (4), and last its version (2), each if it has them.

  public long fingerprint() {
    return buffer.getLong(tail());
  }

  public int attempt() {
    return buffer.getInt(tail() + 8);
  }

  /** Fills the array by {@link Measure} ordinal, with NaN for those not given. */
  public void measures(float[] into) {
    int at = tail() + 12;
    int given = buffer.get(at++);
    for (int i = 0; i < into.length; i++) {
      into[i] = Float.NaN;
      if ((given & (1 << i)) != 0) {
        into[i] = buffer.getFloat(at);
        at += 4;
      }
    }
  }

  /** Whether an outcome carries rows or effects. */
  public boolean hasDetails() {
    return details() < detailsEnd();
  }

  public boolean hasRows() {
    return hasDetails() && buffer.getInt(details()) > 0;
  }

  public boolean hasEffects() {
    return hasDetails() && details() + 4 + buffer.getInt(details()) < detailsEnd();
  }

  /** JSON, or empty. */
  public byte[] rows() {
    int at = details();
    return hasDetails() ? slice(at + 4, at + 4 + buffer.getInt(at)) : new byte[0];
  }

  /** JSON, or empty. */
  public byte[] effects() {
    int at = details();
    return hasDetails() ? slice(at + 4 + buffer.getInt(at), detailsEnd()) : new byte[0];
  }

  /** A rewound shadow's JSON, or empty. */
  public byte[] changes() {
    return hasChanges() ? slice(detailsEnd(), changesEnd() - 4) : new byte[0];
  }

  public boolean hasChanges() {
    return (buffer.get(start + 7) & WITH_CHANGES) != 0;
  }

  public byte[] toBytes() {
    return slice(start, start + length());
  }

  /**
   * A message's entry with another key and other details, and without its trace id. Of its ids only
   * the hashes stay, so it still joins the message's other entries.
   */
  public byte[] forget(long keyHash, byte[] rows, byte[] effects, byte[] changes) {
    ByteBuffer copy = wrap(new byte[256 + rows.length + effects.length + changes.length]);
    int flags = buffer.get(start + 7) & ~WITH_CHANGES;
    copy.put(slice(start, start + HEADER))
        .put(7, (byte) (flags | FORGOTTEN | (changes.length > 0 ? WITH_CHANGES : 0)));
    putHash(copy, has(Text.ID), hash(Text.ID));
    putHash(copy, has(Text.KEY), keyHash);
    putHash(copy, has(Text.OTHER_ID) && !isAttempt(), hash(Text.OTHER_ID));
    if (isAttempt()) {
      copy.put(slice(tail(), details()));
      if (rows.length + effects.length > 0) {
        copy.putInt(rows.length).put(rows).put(effects);
      }
      if (changes.length > 0) {
        copy.put(changes).putInt(changes.length);
      }
      copy.put(slice(changesEnd(), start + length()));
    } else {
      putHash(copy, hasOriginalId(), originalIdHash());
    }
    return finish(copy);
  }

  /** A count of bad lines, without the text of its sample. */
  public byte[] withoutExcerpt() {
    return finish(
        wrap(new byte[length()])
            .put(slice(start, skip(Text.KEY.ordinal())))
            .putChar((char) 0)
            .put(slice(skip(Text.OTHER_ID.ordinal()), start + length())));
  }

  private static void putHash(ByteBuffer copy, boolean present, long hash) {
    byte[] text = (present ? HASHED + HexFormat.of().toHexDigits(hash) : "").getBytes(UTF_8);
    copy.putChar((char) text.length).put(text);
  }

  private static byte[] finish(ByteBuffer copy) {
    return Arrays.copyOf(copy.putInt(0, copy.position()).array(), copy.position());
  }

  private byte[] slice(int from, int to) {
    return Arrays.copyOfRange(buffer.array(), from, to);
  }

  private int details() {
    int at = tail() + 12;
    return at + 1 + 4 * Integer.bitCount(buffer.get(at));
  }

  private int detailsEnd() {
    int end = changesEnd();
    return hasChanges() ? end - 4 - buffer.getInt(end - 4) : end;
  }

  private int changesEnd() {
    return start + length() - (isVersioned() ? 2 : 0);
  }

  private boolean isVersioned() {
    return (buffer.get(start + 7) & VERSIONED) != 0;
  }

  private long hashAt(int at) {
    int length = buffer.getChar(at);
    return length > 0 && forgotten()
        ? HexFormat.fromHexDigitsToLong(
            new String(buffer.array(), at + 2, length, UTF_8), HASHED.length(), length)
        : HASHER.hashBytesToLong(buffer.array(), at + 2, length);
  }

  private int tail() {
    return skip(3);
  }

  private int skip(int texts) {
    int at = start + HEADER;
    for (int i = 0; i < texts; i++) {
      at += 2 + buffer.getChar(at);
    }
    return at;
  }
}
