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
  List<String> reconcile(boolean create, SchemaRegistry.Findings findings) {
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
      // What is registered under an alias lands in the subject that it stands for.
      String alias = aliasOf(wanted);
      if (!alias.isEmpty()) {
        return alias.equals(subject) ? null : "It is an alias of " + alias + ", so change that.";
      }
      JsonNode own = client.find("GET", path(wanted) + "/versions", null);
      if (own == null) {
        // Only now, since an alias would hide the versions of a subject that is already there.
        if (madeAlias(wanted, subject)) {
          return null;
        }
        // The source's own rules have accepted every version that is copied.
        configure(wanted, "compatibility", "NONE");
      } else if (!isCopy(wanted, own, subject)) {
        return "It has versions of its own, so register that schema there yourself.";
      }
      for (JsonNode version : newerThanCopied(wanted, subject)) {
        client.call("POST", path(wanted) + "/versions", schemaOf(version));
      }
      return holds(wanted, latest)
          ? null
          : "The registry gives its copy another id, so have them ask for the source's subject.";
    } catch (RegistryException e) {
      if (e.mayPass()) {
        throw e;
      }
      return e.getMessage();
    }
  }

  /** Empty if the subject is no alias. */
  private String aliasOf(String subject) {
    JsonNode config = client.find("GET", "/config/" + escaped(subject), null);
    return config == null ? "" : config.path("alias").asText("");
  }

  private boolean isCopy(String copy, JsonNode numbers, String subject) {
    for (JsonNode number : numbers) {
      JsonNode version = client.get(path(copy) + "/versions/" + number.asInt());
      if (client.find("POST", path(subject) + "?deleted=true", schemaOf(version)) == null) {
        return false;
      }
    }
    return true;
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
      // Some registries accept the request, and ignore the member that they do not know.
      return configure(wanted, "alias", subject).hasNonNull("alias") || !aliasOf(wanted).isEmpty();
    } catch (RegistryException e) {
      if (e.mayPass() || e.status == 401 || e.status == 403) {
        throw e;
      }
      // Registries without aliases each refuse the member in their own way.
      return false;
    }
  }

  private JsonNode configure(String subject, String name, String value) {
    return client.call(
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
