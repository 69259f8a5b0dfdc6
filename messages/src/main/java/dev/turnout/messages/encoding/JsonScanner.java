package dev.turnout.messages.encoding;

import dev.turnout.messages.MessageLimits;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Validates JSON in one pass and records where the selected values are. Unlike a general parser, it
 * allocates nothing for what it skips. It reads to the end, so that a truncated body is noticed and
 * the last of two equal names wins, as it does in the consumers.
 */
final class JsonScanner {
  private final byte[] json;

  /** For each slot, its value's start and end. An end of 0 means that it was not found. */
  private final int[] places;

  private int lastSize;

  JsonScanner(byte[] json, JsonSelection selection) {
    this.json = json;
    places = new int[2 * selection.slots];
  }

  byte[] json() {
    return json;
  }

  int start(JsonSelection selected) {
    return places[2 * selected.slot];
  }

  int end(JsonSelection selected) {
    return places[2 * selected.slot + 1];
  }

  /** The size of the list or object that closed last, which is the outermost. */
  int lastSize() {
    return lastSize;
  }

  /** Reads the value that starts at {@code at}, and returns the index after it. */
  int scan(int at, JsonSelection selected, int depth) {
    int place = 2 * selected.slot;
    if (places[place + 1] != 0) {
      Arrays.fill(places, place, place + 2 * selected.slots, 0);
    }
    int end = value(at, selected.slots > 1 ? selected : null, depth);
    places[place] = at;
    places[place + 1] = end;
    return end;
  }

  private int value(int at, @Nullable JsonSelection selected, int depth) {
    byte first = ByteArrays.at(json, at);
    if (first == '"') {
      return JsonStrings.close(json, at + 1) + 1;
    }
    return first == '{' || first == '[' ? container(at, selected, depth + 1) : literal(at, first);
  }

  private int container(int open, @Nullable JsonSelection selected, int depth) {
    if (depth > MessageLimits.DEPTH) {
      throw UnreadableException.tooLarge();
    }
    boolean object = json[open] == '{';
    char closer = object ? '}' : ']';
    int at = ByteArrays.skipSpace(json, open + 1);
    int size = 0;
    while (size > 0 || ByteArrays.at(json, at) != closer) {
      JsonSelection child = null;
      if (object) {
        int from = expect(at, '"');
        int to = JsonStrings.special(json, from);
        if (ByteArrays.at(json, to) != '"') {
          to = JsonStrings.close(json, to);
          child = selected == null ? null : escapedMember(selected, from, to);
        } else if (selected != null) {
          child = selected.member(json, from, to);
        }
        at = next(expect(to + 1, ':'));
      } else if (selected != null) {
        child = selected.element(size);
      }
      at = next(child == null ? value(at, null, depth) : scan(at, child, depth));
      size++;
      if (ByteArrays.at(json, at) == closer) {
        break;
      }
      at = next(expect(at, ','));
    }
    lastSize = size;
    return at + 1;
  }

  private @Nullable JsonSelection escapedMember(JsonSelection selected, int from, int to) {
    byte[] name = JsonStrings.decode(json, from, to);
    return selected.member(name, 0, name.length);
  }

  /** The next token's index. Compact JSON never reaches the loop. */
  private int next(int at) {
    return ByteArrays.at(json, at) > ' ' ? at : ByteArrays.skipSpace(json, at);
  }

  private int expect(int from, char token) {
    if (ByteArrays.at(json, from) == token) {
      return from + 1;
    }
    int at = ByteArrays.skipSpace(json, from);
    if (ByteArrays.at(json, at) != token) {
      throw UnreadableException.malformed();
    }
    return at + 1;
  }

  private int literal(int at, byte first) {
    if (first <= '9') {
      return number(first == '-' ? at + 1 : at);
    }
    String word = first == 'n' ? "null" : first == 't' ? "true" : "false";
    if (!ByteArrays.startsWith(json, at, word)) {
      throw UnreadableException.malformed();
    }
    return at + word.length();
  }

  private int number(int from) {
    int at = ByteArrays.at(json, from) == '0' ? from + 1 : digits(from);
    if (ByteArrays.at(json, at) == '.') {
      at = digits(at + 1);
    }
    if ((ByteArrays.at(json, at) | 0x20) == 'e') {
      byte sign = ByteArrays.at(json, at + 1);
      at = digits(sign == '+' || sign == '-' ? at + 2 : at + 1);
    }
    return at;
  }

  private int digits(int from) {
    int at = from;
    while (ByteArrays.isDigit(ByteArrays.at(json, at))) {
      at++;
    }
    if (at == from) {
      throw UnreadableException.malformed();
    }
    return at;
  }
}
