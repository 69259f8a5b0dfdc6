package dev.turnout.schemas;

import static dev.turnout.schemas.RegistryClient.escaped;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.messages.Schemas.Part;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells by its subjects whether a schema is one that a topic's producers write. Plain bytes, such
 * as a long, can look like a frame with the id of any other. Calls block, and throw {@link
 * RegistryException}.
 */
record TopicSubjects(RegistryClient client, String topic) {
  /** A subject is TOPIC-key, TOPIC-value, TOPIC-RECORD or RECORD, and a record has no hyphen. */
  private record Subject(String topic, String name) {
    static Subject parse(String qualified) {
      String subject = qualified.replaceFirst("^:\\.[^:]*:", "");
      int hyphen = subject.lastIndexOf('-');
      return new Subject(subject.substring(0, Math.max(0, hyphen)), subject.substring(hyphen + 1));
    }

    boolean namesRecord() {
      return !name.equals("key") && !name.equals("value");
    }

    @Override
    public String toString() {
      return topic + "-" + name;
    }
  }

  boolean has(String id, Part part) {
    List<Subject> subjects =
        client
            .get("/schemas/ids/" + id + "/versions?deleted=true")
            .valueStream()
            .map(use -> Subject.parse(use.path("subject").asText()))
            .toList();
    Subject own = own(part);
    if (subjects.contains(own)) {
      return true;
    }
    // A value that is not decoded cannot be run, so it gets the benefit of a doubt. A key does not.
    boolean akin = subjects.stream().anyMatch(one -> isAkin(one, own));
    if (part == Part.VALUE) {
      return akin || !exists(own) || isAliasOfAny(own, subjects);
    }
    if (exists(own)) {
      return isAliasOfAny(own, subjects);
    }
    // Producers that name the values' subject after the topic would do so for framed keys too.
    return akin && !exists(own(Part.VALUE));
  }

  private Subject own(Part part) {
    return new Subject(topic, part.name().toLowerCase(Locale.ROOT));
  }

  /** A side's or a mirror's topic usually has the name of the original in its own. */
  private boolean isAkin(Subject subject, Subject own) {
    return (subject.namesRecord() || subject.name().equals(own.name()))
        && (subject.topic().isEmpty()
            || topic.matches("(.*[._-])?" + Pattern.quote(subject.topic()) + "([._-].*)?"));
  }

  private boolean exists(Subject subject) {
    return readable("/subjects/" + escaped(subject.toString()) + "/versions") != null;
  }

  private boolean isAliasOfAny(Subject subject, List<Subject> others) {
    JsonNode config = readable("/config/" + escaped(subject.toString()));
    return config != null && others.contains(Subject.parse(config.path("alias").asText("")));
  }

  /** A user's rights may name only subjects that exist, so a refusal counts as none. */
  private @Nullable JsonNode readable(String path) {
    try {
      return client.find("GET", path, null);
    } catch (RegistryException e) {
      if (e.status == 403) {
        return null;
      }
      throw e;
    }
  }
}
