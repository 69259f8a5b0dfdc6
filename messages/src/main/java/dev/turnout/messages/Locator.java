package dev.turnout.messages;

import java.util.List;

/** Where in a message a value is. Its text form is the one written in the configuration. */
public sealed interface Locator {
  /** A dotted path into the job. A number picks a list's element. */
  record Field(List<String> steps) implements Locator {
    @Override
    public String toString() {
      return String.join(".", steps);
    }
  }

  /** A dotted path into a Kafka record's key. */
  record RecordKeyField(List<String> steps) implements Locator {
    @Override
    public String toString() {
      return "kafka-key." + String.join(".", steps);
    }
  }

  record Header(String name) implements Locator {
    @Override
    public String toString() {
      return "header:" + name;
    }
  }

  /** One of {@link Message#properties}. */
  record Property(String name) implements Locator {
    @Override
    public String toString() {
      return name.equals("kafka_key") || name.equals("group_id")
          ? name.replace('_', '-')
          : "property:" + name;
    }
  }

  /** Throws {@link IllegalArgumentException} with the fix. */
  static Locator parse(String text) {
    if (text.equals("kafka-key") || text.equals("group-id")) {
      return new Property(text.replace('-', '_'));
    }
    String[] parts = text.split(":", 2);
    if (parts.length == 2 && (parts[0].equals("header") || parts[0].equals("property"))) {
      String name = parts[1].strip();
      if (name.isEmpty()) {
        throw new IllegalArgumentException("has no name; write " + parts[0] + ":NAME");
      }
      return parts[0].equals("header") ? new Header(name) : new Property(name);
    }
    List<String> steps = List.of(text.split("\\.", -1));
    if (steps.contains("") || steps.get(0).equals("$") || text.contains("[")) {
      throw new IllegalArgumentException("is not a dotted path; write it like order.id or args.0");
    }
    return steps.get(0).equals("kafka-key")
        ? new RecordKeyField(steps.subList(1, steps.size()))
        : new Field(steps);
  }
}
