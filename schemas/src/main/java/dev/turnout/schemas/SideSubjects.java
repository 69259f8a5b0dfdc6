package dev.turnout.schemas;

import static dev.turnout.schemas.RegistryClient.escaped;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.common.Json;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gives the sides' topics the source's subjects. Many consumers ask the registry for a schema under
 * a subject that they name after the topic which they read, and fail if it is not there.
 */
final class SideSubjects {
  private final RegistryClient client;
  private final String source;
  private final List<String> sides;

  /** TOPIC-key, TOPIC-value or TOPIC-RECORD. A further hyphen belongs to another topic's name. */
  private final Pattern ofSource;

  SideSubjects(RegistryClient client, String source, List<String> sides) {
    this.client = client;
    this.source = source;
    this.sides = sides;
    ofSource = Pattern.compile(Pattern.quote(source) + "-[\\w.]+");
  }

  /** Returns the id of each source subject's latest schema. Throws {@link RegistryException}. */
  synchronized List<String> reconcile(boolean create, SchemaRegistry.Findings findings) {
    List<String> ids = new ArrayList<>();
    for (JsonNode name : client.get("/subjects?subjectPrefix=" + escaped(source + "-"))) {
      String subject = name.asText();
      if (!ofSource.matcher(subject).matches()) {
        continue;
      }
      JsonNode latest = client.get(path(subject) + "/versions/latest");
      ids.add(latest.path("id").asText());
      for (String side : sides) {
        String wanted = side + subject.substring(source.length());
        if (holds(wanted, latest)) {
          continue;
        }
        String problem = create ? create(wanted, subject, latest) : "Run `turnout check --create`.";
        if (problem == null) {
          findings.created().add("subject " + wanted);
        } else {
          findings
              .errors()
              .add(
                  "The subject %s lacks the latest schema of %s, which consumers of %s may look for there. %s"
                      .formatted(wanted, subject, side, problem));
        }
      }
    }
    return ids;
  }

  /** Makes the look-up that such a consumer makes. */
  private boolean holds(String subject, JsonNode version) {
    JsonNode found = client.find("POST", path(subject), schemaOf(version));
    return found != null && found.path("id").equals(version.path("id"));
  }

  /** Returns why it failed, or null. An alias also has all later versions, so it is tried first. */
  private @Nullable String create(String wanted, String subject, JsonNode latest) {
    try {
      // An alias would hide the versions of a subject that is already there.
      if (client.find("GET", path(wanted) + "/versions", null) == null) {
        if (madeAlias(wanted, subject) && holds(wanted, latest)) {
          return null;
        }
        // The source's own rules have accepted every version that is copied.
        configure(wanted, "compatibility", "NONE");
      }
      for (JsonNode version : newerThanCopied(wanted, subject)) {
        client.call("POST", path(wanted) + "/versions", schemaOf(version));
      }
      return holds(wanted, latest)
          ? null
          : "The registry gives its copy another id, so have them ask for the source's subject.";
    } catch (RegistryException e) {
      if (e.status == 0 || e.status >= 500) {
        throw e;
      }
      return e.getMessage();
    }
  }

  /** The subject's versions after the last one that its copy has, the oldest first. */
  private Deque<JsonNode> newerThanCopied(String copy, String subject) {
    JsonNode numbers = client.get(path(subject) + "/versions");
    Deque<JsonNode> versions = new ArrayDeque<>();
    for (int i = numbers.size() - 1; i >= 0; i--) {
      JsonNode version = client.get(path(subject) + "/versions/" + numbers.get(i).asInt());
      if (holds(copy, version)) {
        break;
      }
      versions.addFirst(version);
    }
    return versions;
  }

  private boolean madeAlias(String wanted, String subject) {
    try {
      configure(wanted, "alias", subject);
      return true;
    } catch (RegistryException e) {
      if (e.status == 0 || e.status == 401 || e.status == 403) {
        throw e;
      }
      // Registries without aliases each refuse the member in their own way.
      return false;
    }
  }

  private void configure(String subject, String name, String value) {
    client.call(
        "PUT", "/config/" + escaped(subject), Json.MAPPER.createObjectNode().put(name, value));
  }

  private static JsonNode schemaOf(JsonNode version) {
    ObjectNode copy = version.deepCopy();
    return copy.retain("schema", "schemaType", "references", "metadata", "ruleSet");
  }

  private static String path(String subject) {
    return "/subjects/" + escaped(subject);
  }
}
