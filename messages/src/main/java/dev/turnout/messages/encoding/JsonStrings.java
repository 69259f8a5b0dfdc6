package dev.turnout.messages.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;

/** Skips and decodes JSON strings eight bytes at a time. Most of a message is strings. */
final class JsonStrings {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long EACH_BYTE = 0x0101010101010101L;
  private static final int UNICODE_ESCAPE_BYTES = 6;

  private JsonStrings() {}

  /** The index of the next quote, backslash or control character; the length if there is none. */
  static int special(byte[] json, int from) {
    int at = from;
    for (; at <= json.length - Long.BYTES; at += Long.BYTES) {
      long marks = marks((long) WORDS.get(json, at));
      if (marks != 0) {
        return at + first(marks);
      }
    }
    return at + first(marks(lastWord(json, at)));
  }

  /** The index of the closing quote of the string that {@code from} is in. */
  static int close(byte[] json, int from) {
    int at = special(json, from);
    return ByteArrays.at(json, at) == '"' ? at : closeAfterEscapes(json, at);
  }

  // Serialized PHP has an escape every few bytes. A fixed stride lets the CPU overlap the loads.
  private static int closeAfterEscapes(byte[] json, int from) {
    int escaped = -1;
    for (int base = from; ; base += Long.BYTES) {
      for (long marks = marks(word(json, base)); marks != 0; marks &= marks - 1) {
        int at = base + first(marks);
        if (at == escaped) {
          continue;
        }
        byte b = ByteArrays.at(json, at);
        if (b == '\\') {
          escaped = at + 1;
          checkEscape(json, at);
        } else if (b == '"') {
          return at;
        } else if (b < ' ') {
          throw UnreadableException.malformed();
        }
      }
    }
  }

  private static void checkEscape(byte[] json, int backslash) {
    byte escape = ByteArrays.at(json, backslash + 1);
    if (escape == 'u') {
      codeUnit(json, backslash);
    } else {
      unescape(escape);
    }
  }

  /** The UTF-8 bytes of a string that {@link #close} has accepted; {@code to} is that quote. */
  static byte[] decode(byte[] json, int from, int to) {
    byte[] out = new byte[to - from + Long.BYTES];
    int length = 0;
    int at = from;
    while (at < to) {
      // Copies a whole word; what follows its first special byte is overwritten next.
      long word = word(json, at);
      WORDS.set(out, length, word);
      int plain = first(marks(word));
      at += plain;
      length += plain;
      if (plain == Long.BYTES || at == to) {
        continue;
      }
      if (json[at + 1] != 'u') {
        out[length++] = unescape(json[at + 1]);
        at += 2;
      } else {
        int point = codePoint(json, at);
        at += UNICODE_ESCAPE_BYTES * Character.charCount(point);
        length = append(out, length, point);
      }
    }
    return Arrays.copyOf(out, length);
  }

  /** Eight bytes. Past the end they are 0, a control character, which stops every loop here. */
  private static long word(byte[] json, int at) {
    return at <= json.length - Long.BYTES ? (long) WORDS.get(json, at) : lastWord(json, at);
  }

  private static long lastWord(byte[] json, int at) {
    long word = 0;
    for (int i = json.length - 1; i >= at; i--) {
      word = word << Byte.SIZE | Byte.toUnsignedLong(json[i]);
    }
    return word;
  }

  /** Sets the top bit of each special byte, and perhaps of some ASCII bytes after the first. */
  private static long marks(long word) {
    // Flipping bit 1 turns the quote into 0x20 and keeps the control characters below it.
    long quoteOrControl = (word ^ (EACH_BYTE * 0x02)) - EACH_BYTE * 0x21;
    long backslash = (word ^ (EACH_BYTE * '\\')) - EACH_BYTE;
    return (quoteOrControl | backslash) & ~word & (EACH_BYTE << 7);
  }

  private static int first(long marks) {
    return Long.numberOfTrailingZeros(marks) >>> 3;
  }

  private static int append(byte[] out, int length, int point) {
    if (point < 0x80) {
      out[length] = (byte) point;
      return length + 1;
    }
    byte[] encoded = Character.toString(point).getBytes(UTF_8);
    System.arraycopy(encoded, 0, out, length, encoded.length);
    return length + encoded.length;
  }

  private static int codePoint(byte[] json, int at) {
    char unit = codeUnit(json, at);
    if (Character.isHighSurrogate(unit)
        && ByteArrays.startsWith(json, at + UNICODE_ESCAPE_BYTES, "\\u")) {
      char low = codeUnit(json, at + UNICODE_ESCAPE_BYTES);
      if (Character.isLowSurrogate(low)) {
        return Character.toCodePoint(unit, low);
      }
    }
    return Character.isSurrogate(unit) ? '\uFFFD' : unit;
  }

  private static char codeUnit(byte[] json, int backslash) {
    int unit = 0;
    for (int i = 2; i < UNICODE_ESCAPE_BYTES; i++) {
      byte digit = ByteArrays.at(json, backslash + i);
      if (!HexFormat.isHexDigit(digit)) {
        throw UnreadableException.malformed();
      }
      unit = unit << 4 | HexFormat.fromHexDigit(digit);
    }
    return (char) unit;
  }

  private static byte unescape(byte escape) {
    if (escape == '"' || escape == '\\' || escape == '/') {
      return escape;
    }
    return switch (escape) {
      case 'b' -> '\b';
      case 'f' -> '\f';
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      default -> throw UnreadableException.malformed();
    };
  }
}
