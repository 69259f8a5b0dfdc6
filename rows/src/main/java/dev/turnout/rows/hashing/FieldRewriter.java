package dev.turnout.rows.hashing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turnout.capture.calls.HttpCall;
import dev.turnout.rows.values.ExactJson;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rewrites each value of a row or an effect, also within JSON text, forms and a call's URL. What it
 * does not change stays as it was written.
 *
 * @param isNamed whether a dotted path is one of {@code hash.fields}
 */
record FieldRewriter(Predicate<String> isNamed, Rule rule) {

  /** Gives what is to stand in a value's place. */
  interface Rule {
    JsonNode apply(JsonNode value, Place place);
  }

  /**
   * Where a value is.
   *
   * @param named whether it, or something around it, is one of {@code hash.fields}
   * @param identifies whether effects or their fields are told apart by it
   */
  record Place(String path, boolean named, boolean identifies) {
    private Place identifying() {
      return new Place(path, named, true);
    }
  }

  private static final Set<String> ABOUT_A_CALL =
      Set.of("method", "status", "credentials", "token_digest");
  private static final Pattern PLAIN_NAME = Pattern.compile("[@$]?[A-Za-z_][\\w-]*|\\d{0,3}");
  private static final Pattern FORM = Pattern.compile("[^=&\\s<]+=\\S*");
  private static final Pattern PARAMETER = Pattern.compile("(?<![^&])([^=&]*)=([^&]*)");
  private static final Pattern SEGMENT = Pattern.compile("[^/]+");
  private static final Pattern POSITION = Pattern.compile("\\[\\d*]|]");
  private static final Pattern URL =
      Pattern.compile("((?:\\w+://[^/?#]*)?)([^?#]*)(?:\\?([^#]*))?(.*)", Pattern.DOTALL);

  void column(String table, ObjectNode row, String column) {
    row.set(column, value(row.path(column), within(new Place(table, false, false), column)));
  }

  JsonNode effect(JsonNode effect) {
    String type = effect.path("type").asText("effect");
    if (!(effect instanceof ObjectNode fields)) {
      return value(effect, new Place(type, false, false));
    }
    boolean call = type.equals(HttpCall.EFFECT_TYPE) && fields.has("url");
    String root =
        call ? HttpCall.name(fields.path("method").asText(), fields.path("url").asText()) : type;
    Place top = new Place(root, false, false);
    ObjectNode rewritten = fields.objectNode();
    fields.forEachEntry(
        (name, value) -> {
          if (name.equals("type") || (call && ABOUT_A_CALL.contains(name))) {
            rewritten.set(name, value);
          } else if (call && name.equals("url")) {
            rewritten.put(name, url(value.asText(), top));
          } else if (call && name.equals("body") && isForm(value)) {
            rewritten.put(name, parameters(value.asText(), within(top, name)));
          } else {
            member(
                rewritten, name, value, name.equals("idempotency_key") ? top.identifying() : top);
          }
        });
    return rewritten;
  }

  private static boolean isForm(JsonNode body) {
    return body.isTextual()
        && FORM.matcher(body.asText()).matches()
        && ExactJson.parse(body.asText()) == null;
  }

  private Place within(Place outer, String name) {
    String path = outer.path() + "." + name;
    return new Place(path, isNamed.test(path) || outer.named(), outer.identifies());
  }

  private JsonNode value(JsonNode node, Place place) {
    if (node instanceof ObjectNode object) {
      ObjectNode rewritten = object.objectNode();
      object.forEachEntry((name, value) -> member(rewritten, name, value, place));
      return rewritten;
    } else if (node instanceof ArrayNode array) {
      ArrayNode rewritten = array.arrayNode();
      array.forEach(item -> rewritten.add(value(item, place)));
      return rewritten;
    }
    String text = node.isTextual() ? node.asText().stripLeading() : "";
    JsonNode document = text.startsWith("{") || text.startsWith("[") ? ExactJson.parse(text) : null;
    if (document != null) {
      JsonNode rewritten = value(document, place);
      return rewritten.equals(document) ? node : TextNode.valueOf(rewritten.toString());
    }
    return node.isNull() ? node : rule.apply(node, place);
  }

  /** A name can be data too, as in a map by email address. */
  private void member(ObjectNode object, String name, JsonNode value, Place outer) {
    object.set(
        PLAIN_NAME.matcher(name).matches() ? name : text(name, outer.identifying()),
        value(value, within(outer, name)));
  }

  private String text(String text, Place place) {
    return value(TextNode.valueOf(text), place).asText();
  }

  private String url(String url, Place call) {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      return url;
    }
    Place top = new Place(call.path(), within(call, "url").named(), true);
    Place path = within(top, "path");
    return parts.group(1)
        + SEGMENT
            .matcher(parts.group(2))
            .replaceAll(
                segment ->
                    Matcher.quoteReplacement(
                        encoded(
                            segment.group(),
                            segment.group().replace("+", "%2B"),
                            one -> text(one, path))))
        + (parts.group(3) == null ? "" : "?" + parameters(parts.group(3), within(top, "query")))
        + text(parts.group(4), top);
  }

  /** PHP's {@code a[b]} has the path {@code a.b}. */
  private String parameters(String form, Place outer) {
    return PARAMETER
        .matcher(form)
        .replaceAll(
            parameter -> {
              Place place = outer;
              for (String name :
                  POSITION.matcher(decoded(parameter.group(1))).replaceAll("").split("\\[", -1)) {
                place = within(place, name);
              }
              Place inner = place;
              String value = parameter.group(2);
              return Matcher.quoteReplacement(
                  parameter.group(1) + "=" + encoded(value, value, one -> text(one, inner)));
            });
  }

  private static String encoded(String written, String decodable, UnaryOperator<String> rewrite) {
    String plain = decoded(decodable);
    String rewritten = rewrite.apply(plain);
    return rewritten.equals(plain)
        ? written
        : URLEncoder.encode(rewritten, UTF_8).replace("%7E", "~").replace("+", "%20");
  }

  private static String decoded(String text) {
    try {
      return URLDecoder.decode(text, UTF_8);
    } catch (IllegalArgumentException notEncoded) {
      return text;
    }
  }
}
