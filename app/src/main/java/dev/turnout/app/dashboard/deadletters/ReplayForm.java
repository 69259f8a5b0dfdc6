package dev.turnout.app.dashboard.deadletters;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.connections.ConfigException;
import dev.turnout.messages.Side;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A replay form as a browser sent it.
 *
 * @param id the same when the same form is sent again
 * @param chosen the letters' fingerprints
 */
record ReplayForm(String id, String box, Set<String> chosen, Side to, String reason) {
  private static final int MOST_REASON = 500;

  /** Throws {@link ConfigException} with a sentence for whoever filled it in. */
  static ReplayForm parse(String body) {
    Map<String, List<String>> fields;
    try {
      fields = new QueryStringDecoder(body, /* hasPath= */ false).parameters();
    } catch (IllegalArgumentException e) {
      throw new ConfigException("The form is malformed; reload the page.", e);
    }
    UnaryOperator<String> field = name -> fields.getOrDefault(name, List.of("")).get(0).strip();
    List<String> chosen =
        fields.getOrDefault(fields.containsKey("all") ? "shown" : "letter", List.of());
    String reason = field.apply("reason");
    if (chosen.isEmpty()) {
      throw new ConfigException("Nothing was replayed, because no letter was ticked.");
    }
    if (reason.isEmpty() || reason.length() > MOST_REASON) {
      throw new ConfigException(
          "Nothing was replayed. Give a reason of up to " + MOST_REASON + " characters.");
    }
    Side to =
        Stream.of(Side.values())
            .filter(side -> side.label().equals(field.apply("to")))
            .findFirst()
            .orElseThrow(() -> new ConfigException("Nothing was replayed. Choose a side."));
    String id = UUID.nameUUIDFromBytes(body.getBytes(UTF_8)).toString();
    return new ReplayForm(id, field.apply("box"), Set.copyOf(chosen), to, reason);
  }
}
