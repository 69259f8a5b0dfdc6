package dev.turnout.rows.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.capture.calls.HttpCall;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.values.ExactJson;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One attempt's effects, with each HTTP call named and taken apart so that it compares by field.
 */
final class AttemptEffects {
  private static final String TOKEN_DIGEST = "token_digest";
  private static final String CREDENTIALS = "credentials";
  private static final Pattern FORM = Pattern.compile("[^=&\\s<]+=\\S*");

  private final ArrayNode effects = JsonNodeFactory.instance.arrayNode();
  private final Set<String> rekeyed = new TreeSet<>();
  private boolean metPassingFailure;

  /** {@code lists} are JSON, in the order of the calls. */
  AttemptEffects(List<String> lists, boolean comparesCalls) {
    List<JsonNode> all = new ArrayList<>();
    for (String json : lists) {
      JsonNode list = ExactJson.parse(json);
      if (list == null) {
        throw new RowsException(
            "a consumer reported effects that are too large, or repeat a name within an object");
      }
      list.forEach(all::add);
    }
    for (int i = 0; i < all.size(); i++) {
      JsonNode effect = all.get(i);
      if (!isCall(effect)) {
        effects.add(effect);
        continue;
      }
      boolean mayPass = effect.has("status") && HttpCall.mayPass(effect.path("status").asInt());
      metPassingFailure |= mayPass;
      // One side may retry a call at once, and the other the whole job.
      List<JsonNode> again =
          !mayPass
              ? List.of()
              : all.subList(i + 1, all.size()).stream()
                  .filter(
                      later ->
                          isCall(later)
                              && agree(later, effect, "method")
                              && agree(later, effect, "url"))
                  .toList();
      boolean retried = !again.isEmpty();
      if (comparesCalls
          && retried
          && again.stream().noneMatch(later -> agree(later, effect, "idempotency_key"))) {
        rekeyed.add(HttpCall.name(effect.path("method").asText(), effect.path("url").asText()));
      }
      if (comparesCalls && !retried) {
        effects.add(takenApart(effect));
      }
    }
  }

  private static boolean isCall(JsonNode effect) {
    return effect.path("type").asText().equals(HttpCall.EFFECT_TYPE) && effect.has("url");
  }

  private static boolean agree(JsonNode one, JsonNode other, String field) {
    return one.path(field).equals(other.path(field));
  }

  /** A live side's, less the credentials of the calls for which the shadow's are unknown. */
  String jsonFor(AttemptEffects shadow) {
    ArrayNode compared = effects.deepCopy();
    for (JsonNode effect : compared) {
      if (effect instanceof ObjectNode call && shadow.hasUnknownCredentials(call)) {
        call.remove(CREDENTIALS);
      }
    }
    return compared.toString();
  }

  /**
   * Leaves out what only a shadow reports: a live side without a hook has no token's digest, and a
   * hook does not see a credential that its client adds further in.
   */
  String jsonAgainst(AttemptEffects live) {
    ArrayNode compared = effects.deepCopy();
    boolean digests = live.effects.valueStream().anyMatch(effect -> effect.has(TOKEN_DIGEST));
    for (JsonNode effect : compared) {
      if (effect instanceof ObjectNode fields && !digests) {
        fields.remove(TOKEN_DIGEST);
      }
      if (effect instanceof ObjectNode call
          && call.has("host")
          && call.get(CREDENTIALS) instanceof ObjectNode sent
          && (hasUnknownCredentials(call) || sent.retain(live.credentialsOf(call)).isEmpty())) {
        call.remove(CREDENTIALS);
      }
    }
    return compared.toString();
  }

  private boolean hasUnknownCredentials(JsonNode call) {
    return call.has("host") && credentialsOf(call).contains(HttpCall.ANY_CREDENTIAL);
  }

  private List<String> credentialsOf(JsonNode call) {
    return effects
        .valueStream()
        .filter(effect -> agree(effect, call, "type") && agree(effect, call, "host"))
        .flatMap(effect -> effect.path(CREDENTIALS).propertyStream())
        .map(Map.Entry::getKey)
        .toList();
  }

  boolean metPassingFailure() {
    return metPassingFailure;
  }

  /** The types of the effects that happen twice if the attempt is repeated. */
  Stream<String> unsafeToRepeat() {
    return effects
        .valueStream()
        .filter(
            effect ->
                !effect.has("host")
                    || (effect.path("type").asText().matches("(POST|PATCH) .*")
                        && !effect.has("idempotency_key")
                        && effect.path("status").asInt() / 100 == 2))
        .map(effect -> effect.path("type").asText("effect"));
  }

  /** The calls that met a passing failure, and were then made again under another key. */
  Set<String> rekeyed() {
    return rekeyed;
  }

  private static ObjectNode takenApart(JsonNode call) {
    String url = call.path("url").asText();
    HttpCall.Address address = HttpCall.Address.of(url);
    ObjectNode fields =
        JsonNodeFactory.instance
            .objectNode()
            .put("type", HttpCall.name(call.path("method").asText(), url))
            .put("scheme", url.replaceFirst("(?s)^(?:(\\w+)://)?.*", "$1").toLowerCase(Locale.ROOT))
            .put("host", address.host().toLowerCase(Locale.ROOT).replaceFirst(":(80|443)$", ""))
            .put("path", decoded(address.path().replace("+", "%2B")));
    if (!address.query().isEmpty()) {
      fields.set("query", parameters(address.query()));
    }
    if (call.path("body").isTextual() && !call.path("body").asText().isEmpty()) {
      String body = call.path("body").asText();
      JsonNode json = ExactJson.parse(body);
      boolean form = json == null && FORM.matcher(body).matches();
      fields.put("body_format", json != null ? "json" : form ? "form" : "text");
      fields.set("body", json != null ? json : form ? parameters(body) : call.path("body"));
    }
    Stream.of("idempotency_key", TOKEN_DIGEST, CREDENTIALS, "status")
        .filter(call::hasNonNull)
        .forEach(name -> fields.set(name, call.get(name)));
    return fields;
  }

  /** PHP's {@code a[b]} becomes {@code a.b} in a report. A repeated name's values make a list. */
  private static ObjectNode parameters(String text) {
    ObjectNode parameters = JsonNodeFactory.instance.objectNode();
    for (String parameter : text.split("&")) {
      String[] parts = parameter.split("=", 2);
      String[] path = decoded(parts[0]).replace("]", "").split("\\[", -1);
      ObjectNode parent = parameters;
      for (int i = 0; i < path.length - 1; i++) {
        String name = parent.path(path[i]).isTextual() ? path[i] + "[]" : path[i];
        parent = parent.get(name) instanceof ObjectNode child ? child : parent.putObject(name);
      }
      String name = path[path.length - 1];
      String value = parts.length == 2 ? decoded(parts[1]) : "";
      if (name.isEmpty()) {
        parent.put(Integer.toString(parent.size()), value);
      } else if (parent.get(name) instanceof ArrayNode values) {
        values.add(value);
      } else if (parent.has(name)) {
        parent.set(name, parent.arrayNode().add(parent.get(name)).add(value));
      } else {
        parent.put(name, value);
      }
    }
    return parameters;
  }

  private static String decoded(String text) {
    try {
      return URLDecoder.decode(text, UTF_8);
    } catch (IllegalArgumentException notEncoded) {
      return text;
    }
  }
}
