package dev.turnout.config.parsing;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;

/** Refuses YAML that would take long to read, or much memory, before any of it is built. */
final class YamlLimits {
  static final int MAX_ALIASES = 1000;
  private static final int MAX_DEPTH = 20;

  /** Each use of an anchor is read anew, so a few aliases of a large one multiply it. */
  private static final int MAX_WRITTEN_OUT = 2 << 20;

  /** The characters counted between two values, such as a comma and a space. */
  private static final int PUNCTUATION = 2;

  private record Open(Optional<Anchor> anchor, long start) {}

  private final Deque<Open> open = new ArrayDeque<>();
  private final Map<Anchor, Long> lengths = new HashMap<>();
  private long writtenOut;
  private int aliases;

  private YamlLimits() {}

  static void check(YamlText yaml) {
    YamlLimits limits = new YamlLimits();
    for (Event event : yaml.events()) {
      limits.count(event);
      String problem = limits.problem();
      if (problem != null) {
        throw yaml.error(YamlText.line(event.getStartMark()), problem);
      }
    }
  }

  private void count(Event event) {
    if (event instanceof AliasEvent alias) {
      aliases++;
      writtenOut += lengths.getOrDefault(alias.getAlias(), 0L);
    } else if (event instanceof NodeEvent node) {
      open.push(new Open(node.getAnchor(), writtenOut));
      writtenOut += PUNCTUATION;
    }
    if (event instanceof ScalarEvent scalar) {
      writtenOut += scalar.getValue().length();
      close();
    } else if (event instanceof CollectionEndEvent) {
      close();
    }
  }

  private void close() {
    Open node = open.pop();
    node.anchor().ifPresent(anchor -> lengths.put(anchor, writtenOut - node.start()));
  }

  private @Nullable String problem() {
    if (open.size() > MAX_DEPTH) {
      return "is nested more than " + MAX_DEPTH + " levels deep; close the brackets";
    }
    if (aliases > MAX_ALIASES) {
      return "has more than " + MAX_ALIASES + " aliases; write the values out";
    }
    return writtenOut > MAX_WRITTEN_OUT
        ? "is larger than 2 MiB with its aliases written out; give each route only what it needs"
        : null;
  }
}
