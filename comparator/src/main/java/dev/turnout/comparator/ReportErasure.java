package dev.turnout.comparator;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.turnout.common.PrivateFiles;
import dev.turnout.comparator.forget.Mentions;
import dev.turnout.comparator.render.Page;
import dev.turnout.comparator.report.Report;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.slf4j.LoggerFactory;

/**
 * Takes one key's examples out of the stored reports. It edits their JSON as a tree, since earlier
 * versions wrote other fields, and renders the pages again from that. Figures and verdicts stay.
 *
 * @param ownsMessage whether a message id is the key's
 * @param ledgerSince the ledger no longer says whose messages are older than this
 */
public record ReportErasure(
    Path folder,
    String route,
    Predicate<String> ownsMessage,
    Mentions mentions,
    Instant ledgerSince) {

  private static final ObjectMapper READER =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
          .addModule(new JavaTimeModule())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();

  private static final String ONLY_JSON =
      "A key was forgotten, and this version of Turnout cannot draw this report again. Its figures are in the JSON file of the same name.\n";

  /** The fields that hold one of Turnout's own words, which a key such as "legacy" may equal. */
  private static final Set<String> OWN_WORDS =
      Set.of("verdict", "status", "side", "unit", "severity", "state", "cause", "kind");

  private record Tree(@JsonValue JsonNode json) {}

  /** Returns how many reports it changed. */
  public int run() throws IOException {
    ReportFolder reports = new ReportFolder(folder);
    int changed = 0;
    for (LocalDate date : reports.dates()) {
      JsonNode stored = READER.readTree(reports.file(date, ReportFormat.JSON).toFile());
      JsonNode json = stored.deepCopy();
      if (json.path("routes").get(route) instanceof ObjectNode own) {
        boolean values = json.path("values_shown").asBoolean();
        if (values) {
          eraseUnowned(own, Instant.parse(json.path("from").asText()).isBefore(ledgerSince));
        }
        // Each part of the report that is kept by route.
        json.valueStream().map(part -> part.path(route)).forEach(this::erase);
      }
      if (!json.equals(stored)) {
        write(reports, date, json);
        changed++;
      }
    }
    if (changed > 0) {
      reports.writeIndex();
    }
    return changed;
  }

  private JsonNode erase(JsonNode node) {
    if (node instanceof ArrayNode list) {
      list.removeIf(this::isOwnExample);
      for (int i = 0; i < list.size(); i++) {
        list.set(i, erase(list.get(i)));
      }
    } else if (node instanceof ObjectNode object) {
      object
          .propertyStream()
          .filter(field -> !OWN_WORDS.contains(field.getKey()) || !field.getValue().isTextual())
          .forEach(field -> field.setValue(erase(field.getValue())));
      if (object.get("error_types") instanceof ObjectNode counts) {
        ObjectNode named = object.putObject("error_types");
        counts.forEachEntry(
            (type, count) -> {
              String name = mentions.eraseFrom(type);
              named.set(name, named.has(name) ? sum(named.get(name), count) : count);
            });
      }
    }
    return node.isTextual() ? TextNode.valueOf(mentions.eraseFrom(node.asText())) : node;
  }

  private static JsonNode sum(JsonNode one, JsonNode other) {
    return READER.getNodeFactory().numberNode(one.asLong() + other.asLong());
  }

  private boolean isOwnExample(JsonNode item) {
    return (item.hasNonNull("message_id") && ownsMessage.test(item.path("message_id").asText()))
        || item.path("key").valueStream().anyMatch(value -> mentions.isWhole(value.asText()));
  }

  /** Removes the values that could be any key's. */
  private static void eraseUnowned(JsonNode node, boolean pastLedger) {
    if (node instanceof ArrayNode list) {
      list.removeIf(item -> item.has("key") && (pastLedger || !item.hasNonNull("message_id")));
    }
    for (JsonNode line : node.path("bad_line_samples")) {
      ((ObjectNode) line).putNull("text");
    }
    for (JsonNode flag : node.path("flags")) {
      List.of("legacy", "candidate").forEach(((ObjectNode) flag)::putArray);
    }
    node.forEach(child -> eraseUnowned(child, pastLedger));
  }

  /** The JSON comes last, so that an interrupted run finds the report again. */
  private static void write(ReportFolder reports, LocalDate date, JsonNode json)
      throws IOException {
    for (ReportFormat format : List.of(ReportFormat.HTML, ReportFormat.MARKDOWN)) {
      PrivateFiles.replace(
          reports.file(date, format), render(json, format, reports.links(date, format)));
    }
    PrivateFiles.replace(reports.file(date, ReportFormat.JSON), ReportJson.write(new Tree(json)));
  }

  private static String render(JsonNode json, ReportFormat format, List<Page.Link> links) {
    try {
      return format.render(READER.treeToValue(json, Report.class), links);
    } catch (IOException | RuntimeException ofAnotherVersion) {
      LoggerFactory.getLogger(ReportErasure.class)
          .debug("The report cannot be drawn", ofAnotherVersion);
      return ONLY_JSON;
    }
  }
}
