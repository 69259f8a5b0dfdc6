package dev.turnout.messages.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A tree of the paths whose positions {@link JsonScanner} records in its pass. Immutable. */
public final class JsonSelection {
  public static final JsonSelection NOTHING = of(List.of());

  /** The index under which the scanner records this node's position. */
  final int slot;

  /** How many consecutive slots this node and its descendants take, from {@link #slot} on. */
  final int slots;

  private final String step;
  private final byte[] name;
  private final int index;
  private final JsonSelection[] children;

  /** Bit N is set when a child's name is N bytes long, modulo 64. It rules out most members. */
  private final long lengths;

  private JsonSelection(String step, int slot, List<List<String>> paths) {
    this.step = step;
    this.slot = slot;
    name = step.getBytes(UTF_8);
    index = Objects.requireNonNullElse(Scalars.count(step, 0), -1);
    Map<String, List<List<String>>> rests = new LinkedHashMap<>();
    for (List<String> path : paths) {
      if (!path.isEmpty()) {
        rests
            .computeIfAbsent(path.get(0), s -> new ArrayList<>())
            .add(path.subList(1, path.size()));
      }
    }
    List<JsonSelection> below = new ArrayList<>();
    int next = slot + 1;
    long seen = 0;
    for (Map.Entry<String, List<List<String>>> rest : rests.entrySet()) {
      JsonSelection child = new JsonSelection(rest.getKey(), next, rest.getValue());
      below.add(child);
      next += child.slots;
      seen |= 1L << child.name.length;
    }
    children = below.toArray(JsonSelection[]::new);
    slots = next - slot;
    lengths = seen;
  }

  public static JsonSelection of(List<List<String>> paths) {
    return new JsonSelection("", 0, paths);
  }

  /** {@code paths}, and the dotted paths of a format's own fields. */
  public static JsonSelection of(List<List<String>> paths, String... dotted) {
    Stream<List<String>> own = Stream.of(dotted).map(path -> List.of(path.split("\\.")));
    return of(Stream.concat(paths.stream(), own).toList());
  }

  @Nullable JsonSelection child(String wanted) {
    for (JsonSelection child : children) {
      if (child.step.equals(wanted)) {
        return child;
      }
    }
    return null;
  }

  @Nullable JsonSelection member(byte[] bytes, int from, int to) {
    if ((lengths >>> (to - from) & 1) != 0) {
      for (JsonSelection child : children) {
        if (ByteArrays.equal(bytes, from, to, child.name)) {
          return child;
        }
      }
    }
    return null;
  }

  @Nullable JsonSelection element(int position) {
    for (JsonSelection child : children) {
      if (child.index == position) {
        return child;
      }
    }
    return null;
  }
}
