package dev.turnout.messages.encoding;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.turnout.messages.MessageLimits;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Takes members out of an array in {@code serialize()} text. A back-reference names a value by its
 * number in the whole text, so each is renumbered.
 */
public final class PhpMemberRemover {
  private static final Pattern REFERENCE = Pattern.compile("(?<![a-zA-Z])[rR]:\\d+;");

  private record Edit(int from, int to, String text) {}

  private final byte[] php;
  private final String text;
  private final int firstMemberAt;
  private final Set<String> names;
  private final List<Edit> edits = new ArrayList<>();

  /** For each value so far, how many of those up to it are kept. */
  private final List<Integer> newNumbers = new ArrayList<>(List.of(0));

  private final BitSet removed = new BitSet();

  /** The first Serializable's number. Only its class knows how many values its bytes hold. */
  private int firstOpaque = Integer.MAX_VALUE;

  private boolean cannotRenumber;

  private PhpMemberRemover(byte[] php, int firstMemberAt, Set<String> names) {
    this.php = php;
    this.firstMemberAt = firstMemberAt;
    this.names = names;
    text = new String(php, ISO_8859_1);
  }

  /**
   * Returns {@code php} itself if the array has no such member, or a back-reference would break.
   *
   * @param array a value in {@code php}
   * @param names in ASCII
   */
  public static byte[] without(byte[] php, PhpValue array, Set<String> names) {
    return new PhpMemberRemover(php, array.members().position(), names).remove();
  }

  private byte[] remove() {
    visit(ByteArrays.start(php), 0, true);
    if (cannotRenumber || removed.isEmpty()) {
      return php;
    }
    edits.sort((one, other) -> Integer.compare(one.from(), other.from()));
    StringBuilder edited = new StringBuilder();
    int copied = 0;
    for (Edit edit : edits) {
      edited.append(text, copied, edit.from()).append(edit.text());
      copied = edit.to();
    }
    return edited.append(text, copied, text.length()).toString().getBytes(ISO_8859_1);
  }

  /** Returns the index after the value. */
  private int visit(int at, int depth, boolean kept) {
    byte tag = ByteArrays.at(php, at);
    if (tag != 'R') {
      removed.set(newNumbers.size(), !kept);
      newNumbers.add(newNumbers.get(newNumbers.size() - 1) + (kept ? 1 : 0));
    }
    if (tag == 'a' || tag == 'O') {
      return visitMembers(at, depth, kept);
    }
    PhpScanner scanner = new PhpScanner(php, at);
    scanner.scalar();
    if (tag == 'C') {
      firstOpaque = Math.min(firstOpaque, newNumbers.size() - 1);
      cannotRenumber |= kept && REFERENCE.matcher(text).region(at, scanner.position()).find();
    }
    if (kept && (tag == 'r' || tag == 'R')) {
      renumber(scanner.from(), scanner.to());
    }
    return scanner.position();
  }

  private int visitMembers(int at, int depth, boolean kept) {
    if (depth >= MessageLimits.DEPTH) {
      throw UnreadableException.tooLarge();
    }
    PhpScanner head = new PhpScanner(php, at);
    int size = head.open();
    boolean isTheArray = php[at] == 'a' && head.position() == firstMemberAt;
    int left = size;
    int next = head.position();
    for (int i = 0; i < size; i++) {
      PhpScanner key = new PhpScanner(php, next);
      key.key();
      boolean goes = isTheArray && names.contains(text.substring(key.from(), key.to()));
      int end = visit(key.position(), depth + 1, kept && !goes);
      if (goes) {
        edits.add(new Edit(next, end, ""));
        left--;
      }
      next = end;
    }
    if (ByteArrays.at(php, next) != '}') {
      throw UnreadableException.malformed();
    }
    if (isTheArray) {
      edits.add(new Edit(at, firstMemberAt, "a:" + left + ":{"));
    }
    return next + 1;
  }

  private void renumber(int from, int to) {
    String digits = text.substring(from, to);
    if (!digits.matches("\\d{1,9}")) {
      cannotRenumber = true;
      return;
    }
    int target = Integer.parseInt(digits);
    int seen = newNumbers.size() - 1;
    if (target > firstOpaque && removed.nextSetBit(firstOpaque) < 0) {
      // Whatever the Serializables hold, every removed value so far lies before the target.
      edits.add(new Edit(from, to, Integer.toString(target - (seen - newNumbers.get(seen)))));
    } else if (target > Math.min(seen, firstOpaque) || removed.get(target)) {
      cannotRenumber = true;
    } else {
      edits.add(new Edit(from, to, newNumbers.get(target).toString()));
    }
  }
}
