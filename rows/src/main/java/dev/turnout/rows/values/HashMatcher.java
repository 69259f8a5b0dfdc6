package dev.turnout.rows.values;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turnout.config.HashConfig;
import dev.turnout.connections.Keyring;
import dev.turnout.rows.RowsException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/**
 * Lets a hash compare with the value that it stands for. One side can have the value where the
 * other has its hash: in a user's table, in evidence from before a field was named, or in a text
 * whose outcome did not show that it was personal.
 *
 * @param config null on a route without {@code hash}, whose earlier evidence may still have some
 */
public record HashMatcher(@Nullable HashConfig config) {

  /** Throws {@link RowsException} if that JSON has hashes under more than one key. */
  public static void requireOneKey(Collection<String> reports) {
    if (reports.stream()
            .filter(json -> json.contains(HashedValue.START))
            .flatMap(json -> HashedValue.FORM.matcher(json).results())
            .map(hash -> hash.group(1))
            .distinct()
            .count()
        > 1) {
      throw otherKey();
    }
  }

  /**
   * The value, with the other's own spelling in place of each hash that the other has a match for.
   * Throws {@link RowsException} if it takes another key to tell.
   */
  public Value resolve(Value value, Value other) {
    HashedValue whole = HashedValue.in(value);
    if (whole != null) {
      return other instanceof Value.Null || !matches(whole, other) ? value : other;
    } else if (!(value instanceof Value.Text || value instanceof Value.Json)
        || !ValueText.plain(value).contains(HashedValue.START)) {
      return value;
    }
    ZoneId zone = other instanceof Value.Text text ? text.zone() : ZoneOffset.UTC;
    JsonNode tree = tree(value);
    JsonNode otherTree = tree(other);
    if (tree != null && otherTree != null) {
      return new Value.Json(resolve(tree, otherTree, zone), zone);
    }
    return value instanceof Value.Text text
        ? new Value.Text(resolve(text.text(), ValueText.plain(other)), text.zone())
        : value;
  }

  /** The value, with each of the candidates in place of its hash. */
  public Value resolveAmong(Value value, Supplier<Collection<String>> candidates) {
    if (!(value instanceof Value.Text text) || !text.text().contains(HashedValue.START)) {
      return value;
    }
    Collection<String> plain = candidates.get();
    return new Value.Text(
        HashedValue.FORM
            .matcher(text.text())
            .replaceAll(
                hash ->
                    Matcher.quoteReplacement(
                        plain.stream()
                            .filter(
                                one ->
                                    matches(
                                        HashedValue.read(hash), new Value.Text(one, text.zone())))
                            .findFirst()
                            .orElse(hash.group()))),
        text.zone());
  }

  private static @Nullable JsonNode tree(Value value) {
    if (value instanceof Value.Json json) {
      return json.tree();
    }
    return value instanceof Value.Array array ? array.tree() : ValueParser.document(value);
  }

  private JsonNode resolve(JsonNode node, JsonNode other, ZoneId zone) {
    if (node instanceof ObjectNode object) {
      ObjectNode resolved = object.objectNode();
      String names = String.join(" ", other.propertyStream().map(one -> one.getKey()).toList());
      object.forEachEntry(
          (stored, member) -> {
            String name = resolve(stored, names);
            resolved.set(name, resolve(member, other.path(name), zone));
          });
      return resolved;
    } else if (node instanceof ArrayNode array) {
      ArrayNode resolved = array.arrayNode();
      array.forEach(item -> resolved.add(resolve(item, other.path(resolved.size()), zone)));
      return resolved;
    } else if (!node.isTextual() || !other.isValueNode()) {
      return node;
    }
    // Within a document a string differs from a number, as it does without hashes.
    Value theirs = ExactJson.value(other, zone);
    HashedValue whole = HashedValue.in(ExactJson.value(node, zone));
    if (whole != null) {
      return !other.isNull() && matches(whole, theirs) && whole.kind() == hash(whole, theirs).kind()
          ? other
          : node;
    }
    return TextNode.valueOf(resolve(node.asText(), other.asText()));
  }

  private String resolve(String text, String other) {
    StringBuilder resolved = new StringBuilder();
    Matcher hash = HashedValue.FORM.matcher(text);
    while (hash.find()) {
      hash.appendReplacement(resolved, "");
      resolved.append(
          other.contains(hash.group())
              ? hash.group()
              : find(HashedValue.read(hash), other, resolved.length()));
    }
    return hash.appendTail(resolved).toString();
  }

  /**
   * The part of the text that the hash stands for, or else the hash. Each try costs a digest, so it
   * begins where an equal text has that part.
   */
  private String find(HashedValue hash, String text, int likely) {
    Keyring keys = keyOf(hash);
    int starts = hash.length() == 0 ? 0 : text.length() - hash.length() + 1;
    for (int tried = 0; tried < starts; tried++) {
      int at = (likely + tried) % starts;
      if (isBoundary(text, at) && isBoundary(text, at + hash.length())) {
        String part = text.substring(at, at + hash.length());
        if (HashedValue.of(keys, new Value.Text(part, ZoneOffset.UTC)).equals(hash)) {
          return part;
        }
      }
    }
    return hash.text();
  }

  /** Whether a value within a text may start or end there, which is anywhere but inside a word. */
  public static boolean isBoundary(String text, int at) {
    return at == 0
        || at == text.length()
        || !isInWord(text.charAt(at - 1))
        || !isInWord(text.charAt(at));
  }

  /** Chinese, Japanese and Thai put no spaces between words. */
  private static boolean isInWord(char character) {
    return character < '\u0E00' && Character.isLetterOrDigit(character);
  }

  private boolean matches(HashedValue hash, Value other) {
    return hash.meansSameAs(hash(hash, other));
  }

  /** The value's hash under the same key as that one. */
  private HashedValue hash(HashedValue like, Value value) {
    HashedValue stored = HashedValue.in(value);
    if (stored == null) {
      return HashedValue.of(keyOf(like), Equality.scalar(value));
    } else if (!stored.keyId().equals(like.keyId())) {
      throw otherKey();
    }
    return stored;
  }

  private Keyring keyOf(HashedValue hash) {
    if (config == null) {
      throw otherKey();
    }
    return config.keys().each().stream()
        .filter(keys -> keys.id().equals(hash.keyId()))
        .findFirst()
        .orElseThrow(HashMatcher::otherKey);
  }

  private static RowsException otherKey() {
    return new RowsException(
        "they were hashed with another key than `hash.key`; give every router and command the same one, or judge a later period");
  }
}
