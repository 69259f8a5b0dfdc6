package dev.turnout.schemas;

import static dev.turnout.schemas.RegistryClient.escaped;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Tells a topic's plain long keys from frames of the same length. A real key that is left undecoded
 * no longer equals its field in the value, whereas a long that is decoded only gets another bucket.
 * So a key counts as framed unless the subjects speak against it. Calls block, and throw {@link
 * RegistryException}.
 */
record TopicSubjects(RegistryClient client, String topic) {
  /** A user's rights may name only subjects that exist, and not every registry has every call. */
  private static final Set<Integer> NOT_SHOWN = Set.of(403, 404, 405, 501);

  /** A subject is TOPIC-key, TOPIC-value, TOPIC-RECORD or RECORD, and a record has no hyphen. */
  private record Subject(String topic, String name) {
    static Subject parse(String qualified) {
      String subject = qualified.replaceFirst("^:\\.[^:]*:", "");
      int hyphen = subject.lastIndexOf('-');
      return new Subject(subject.substring(0, Math.max(0, hyphen)), subject.substring(hyphen + 1));
    }
  }

  boolean framesKeysWith(String id) {
    return has("key")
        || !hasAny()
        || list("/schemas/ids/" + id + "/versions?deleted=true").stream()
            .anyMatch(use -> mayHoldKeys(Subject.parse(use.path("subject").asText())));
  }

  /** Also finds an alias, as a side's topic has, which the list of subjects leaves out. */
  private boolean has(String name) {
    return !list("/subjects/" + escaped(topic + "-" + name) + "/versions?deleted=true").isEmpty();
  }

  /** A topic that was renamed or is filled with copied bytes has none. */
  private boolean hasAny() {
    return has("value")
        || list("/subjects?deleted=true&subjectPrefix=" + escaped(topic + "-")).stream()
            .anyMatch(name -> Subject.parse(name.asText()).topic().equals(topic));
  }

  /** A side's or a mirror's topic usually has the name of the original in its own. */
  private boolean mayHoldKeys(Subject subject) {
    return !subject.name().equals("value")
        && (subject.topic().isEmpty()
            || topic.matches("(.*[._-])?" + Pattern.quote(subject.topic()) + "([._-].*)?"));
  }

  private List<JsonNode> list(String path) {
    try {
      return client.get(path).valueStream().toList();
    } catch (RegistryException e) {
      if (NOT_SHOWN.contains(e.status)) {
        return List.of();
      }
      throw e;
    }
  }
}
