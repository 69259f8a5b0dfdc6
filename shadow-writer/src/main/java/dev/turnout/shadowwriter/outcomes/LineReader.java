package dev.turnout.shadowwriter.outcomes;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** Splits a stream into lines without copying them, holding at most one line of 4 MiB. */
public final class LineReader {
  static final int MAX_BYTES = 4 << 20;

  private final InputStream in;
  private byte[] buffer = new byte[64 << 10];
  private int from;
  private int to;
  private int next;
  private int limit;
  private long bufferOffset;
  private long offset;
  private boolean ended;
  private boolean tooLong;

  /** {@code offset} is where in its file the stream starts. */
  public LineReader(InputStream in, long offset) {
    this.in = in;
    this.bufferOffset = offset;
  }

  /** Moves to the next line. The last may have no line break. */
  public boolean next() throws IOException {
    from = next;
    offset = bufferOffset + from;
    tooLong = false;
    int at = from;
    while (true) {
      while (at < limit && (buffer[at] > '\r' || (buffer[at] != '\n' && buffer[at] != '\r'))) {
        at++;
      }
      ended = at < limit;
      if (ended) {
        break;
      }
      makeRoom();
      at = limit;
      int read = in.read(buffer, limit, buffer.length - limit);
      if (read < 0) {
        break;
      }
      limit += read;
    }
    to = at;
    next = ended ? at + 1 : at;
    if (next < limit && buffer[at] == '\r' && buffer[next] == '\n') {
      next++;
    }
    trim();
    return endOffset() > offset;
  }

  private void makeRoom() {
    if (limit - from > MAX_BYTES) {
      tooLong = true;
      from = limit;
    }
    if (from > 0) {
      System.arraycopy(buffer, from, buffer, 0, limit - from);
      bufferOffset += from;
      limit -= from;
      from = 0;
    } else if (limit == buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.min(2 * buffer.length, MAX_BYTES + 1));
    }
  }

  /** Drops blanks, a byte-order mark, and the zeros that truncating an open file can leave. */
  private void trim() {
    if (to - from >= 3 && buffer[from] == (byte) 0xEF && buffer[from + 1] == (byte) 0xBB) {
      from += 3;
    }
    while (from < to && (buffer[from] & 0xFF) <= ' ') {
      from++;
    }
    while (from < to && (buffer[to - 1] & 0xFF) <= ' ') {
      to--;
    }
  }

  public byte[] bytes() {
    return buffer;
  }

  public int from() {
    return from;
  }

  public int to() {
    return to;
  }

  public boolean blank() {
    return from == to && !tooLong;
  }

  public boolean tooLong() {
    return tooLong;
  }

  /** Whether the line has its line break. */
  public boolean ended() {
    return ended;
  }

  public long offset() {
    return offset;
  }

  public long endOffset() {
    return bufferOffset + next;
  }
}
