package dev.turnout.app.docs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.connections.ConfigException;
import dev.turnout.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Holds the schema to the readers, which list their keys and choices when they meet a wrong one.
 */
class SchemaTest {
  private static final String NONSENSE = "zzzzzzzzzzzz";

  /** Between them, these open every mapping in each of its forms. */
  private static final List<String> PARTS =
      List.of(
          """
          retention: {}
          admin: {tls: {cert: a, key: b}}
          reports: {}
          legacy: {queue: old, dlq: {queue: dead}}
          shadow: {queue: copies, dlq: {database: "sqlite:a", table: failed}}
          abort: {jobs: {pay: {error_rate: 1%}}, invariants: {a: {query: a}}}
          plan: {steps: [shadow, 5]}
          alerts: {}
          effects: {}
          store_key: a-made-up-key-of-at-least-32-characters
          hash: {key: a-made-up-key-of-at-least-32-characters, fields: [email]}
          schema_registry: {url: "https://registry", tls: {}}
          capture: {database: "sqlite:a", sandbox: "sqlite:a"}
          rows: {a: {legacy: {database: "sqlite:a", table: a}, key: a}}
          """,
          """
          legacy: {queue: old, dlq: {database: "sqlite:a", table: failed}}
          shadow: {queue: copies, dlq: {queue: dead}}
          """,
          "tls: {}",
          "table: {}",
          "{table: {}, candidate: {queue: new, dlq: dead, url: 'https://new/', tls: {}}}",
          "shadow: {queue: copies, url: 'http://new/'}");

  private final Map<JsonNode, Set<String>> read = new IdentityHashMap<>();

  @Test
  void hasExactlyTheKeysAndChoicesThatAreRead() {
    for (ObjectNode base : Configurations.smallest()) {
      for (String part : PARTS) {
        ObjectNode whole = Configurations.with(base, Configurations.tree(part));
        if (part.contains("\n") || refusal(whole).isEmpty()) {
          assertThat(refusal(whole)).isEmpty();
          assertThat(Configurations.schemaErrors(whole)).isEmpty();
          probe(whole, whole, Configurations.SCHEMA);
        }
      }
    }

    for (JsonNode mapping : parentsOf("properties", Configurations.SCHEMA).toList()) {
      assertThat(read.get(mapping))
          .as("what the readers ask for, against config/turnout.schema.json")
          .containsExactlyInAnyOrderElementsOf(names(mapping.get("properties")));
    }
    for (JsonNode choice : parentsOf("enum", Configurations.SCHEMA).toList()) {
      assertThat(read.get(choice))
          .containsExactlyInAnyOrderElementsOf(
              choice.get("enum").valueStream().map(JsonNode::asText).toList());
    }
  }

  @Test
  void theManualNamesEveryKey() throws IOException {
    StringBuilder manual = new StringBuilder();
    try (Stream<Path> pages = Files.walk(Scratch.checkout().resolve("docs"))) {
      pages
          .map(Path::toString)
          .filter(page -> page.endsWith(".md"))
          .map(Configurations::read)
          .forEach(manual::append);
    }
    assertThat(
            parentsOf("properties", Configurations.SCHEMA)
                .flatMap(mapping -> names(mapping.get("properties")).stream()))
        .filteredOn(key -> !Pattern.compile("[`.]" + key + "[`.:]").matcher(manual).find())
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | share: 10%
          true  | share: "0.25"
          true  | share: ${SHARE:-5}
          true  | abort: {window: 1h30m, error_rate: 0.1 %}
          true  | ordered: yes
          false | share: 101
          false | share: 0.001%
          false | shaer: 1
          false | abort: {error_rate: 2}
          false | abort: {window: 15}
          false | plan: {hold: 1h}
          """)
  void agreesWithTheReadersOnValues(boolean valid, String line) {
    ObjectNode whole =
        Configurations.with(Configurations.smallest().get(0), Configurations.tree(line));
    assertThat(refusal(whole).isEmpty()).isEqualTo(valid);
    assertThat(Configurations.schemaErrors(whole).isEmpty()).isEqualTo(valid);
  }

  private void probe(ObjectNode whole, ObjectNode mapping, JsonNode described) {
    JsonNode schema = mappingIn(described);
    JsonNode properties = schema.path("properties");
    if (!properties.isMissingNode()) {
      String refusal = refusalOf(whole, mapping, NONSENSE);
      assertThat(refusal).as("an unknown key in %s", mapping).contains("Valid here: ");
      note(schema, refusal, "Valid here: ");
    }
    properties.forEachEntry(
        (name, property) -> {
          JsonNode choice = property.at("/anyOf/0");
          if (choice.has("enum")) {
            note(choice, refusalOf(whole, mapping, name), "must be one of ");
          }
        });
    for (String name : names(mapping)) {
      if (mapping.get(name) instanceof ObjectNode inner) {
        probe(
            whole,
            inner,
            properties.has(name) ? properties.get(name) : schema.get("additionalProperties"));
      }
    }
  }

  private void note(JsonNode schema, String refusal, String beforeTheList) {
    if (refusal.contains(beforeTheList)) {
      read.computeIfAbsent(schema, unused -> new TreeSet<>())
          .addAll(List.of(refusal.split(beforeTheList)[1].split(", ")));
    }
  }

  private static JsonNode mappingIn(JsonNode schema) {
    if (schema.has("$ref")) {
      return mappingIn(Configurations.SCHEMA.at(schema.get("$ref").asText().substring(1)));
    }
    return schema.has("anyOf") ? mappingIn(schema.at("/anyOf/1")) : schema;
  }

  private static String refusalOf(ObjectNode whole, ObjectNode mapping, String key) {
    ObjectNode before = mapping.deepCopy();
    mapping.put(key, NONSENSE);
    String refusal = refusal(whole);
    if (before.has(key)) {
      mapping.set(key, before.get(key));
    } else {
      mapping.remove(key);
    }
    return refusal;
  }

  private static String refusal(ObjectNode whole) {
    try {
      Configurations.load(whole.toString());
      return "";
    } catch (ConfigException e) {
      return e.getMessage();
    }
  }

  private static Stream<JsonNode> parentsOf(String name, JsonNode node) {
    return Stream.concat(
        node.has(name) ? Stream.of(node) : Stream.empty(),
        node.valueStream().flatMap(child -> parentsOf(name, child)));
  }

  private static List<String> names(JsonNode mapping) {
    return mapping.propertyStream().map(Map.Entry::getKey).toList();
  }
}
