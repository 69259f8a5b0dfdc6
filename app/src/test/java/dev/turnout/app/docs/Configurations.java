package dev.turnout.app.docs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.turnout.brokers.BrokerType;
import dev.turnout.config.Config;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.testkit.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Loads configurations, and holds them to the published schema. */
final class Configurations {
  static final String SECRET = "a-made-up-secret-value";
  static final ObjectMapper JSON = new ObjectMapper();
  static final ObjectNode SCHEMA = tree(read("config/turnout.schema.json"));

  private static final Schema VALIDATOR =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12).getSchema(SCHEMA);
  private static final List<BrokerType> BROKERS = ConfigFile.installedBrokers();
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");

  private Configurations() {}

  static String read(String file) {
    try {
      return Files.readString(Scratch.checkout().resolve(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static ObjectNode tree(String yaml) {
    return JSON.valueToTree(
        new Load(LoadSettings.builder().setSchema(new CoreSchema()).build()).loadFromString(yaml));
  }

  /** Each variable gets a value of the kind that its name promises, with the secret in it. */
  static Config load(String yaml) {
    Map<String, String> environment = new HashMap<>();
    for (MatchResult variable : VARIABLE.matcher(yaml).results().toList()) {
      String name = variable.group(1);
      String value = name + SECRET;
      if (name.endsWith("WEBHOOK")) {
        value = "https://hooks.test/" + value;
      } else if (name.endsWith("_SECRET")) {
        value = Base64.getEncoder().encodeToString(value.getBytes(UTF_8));
      } else if (name.endsWith("_URL")) {
        value = (name.startsWith("REDIS") ? "redis" : "postgresql") + "://app:" + value + "@host/0";
      }
      environment.put(name, value);
    }
    return ConfigFile.load(Path.of("turnout.yaml"), yaml.getBytes(UTF_8), environment, BROKERS);
  }

  static List<String> schemaErrors(JsonNode configuration) {
    return VALIDATOR.validate(configuration).stream().map(Object::toString).toList();
  }

  /** The smallest configuration on each kind of broker, with the route "orders". */
  static List<ObjectNode> smallest() {
    return Stream.of(
            "broker: amqp://mq, source: orders",
            "broker: kafka://mq, source: {queue: orders, group: turnout}",
            "broker: sqs://eu-west-1, source: orders",
            "broker: redis://mq, source: orders",
            "broker: redis://mq, source: orders, structure: stream",
            "broker: beanstalk://mq, source: orders",
            "broker: sqlite:jobs.db, source: orders")
        .map(
            route ->
                tree("routes: {orders: {" + route + ", legacy: old, candidate: new, key: id}}"))
        .toList();
  }

  /** A copy of the base, with a part of a configuration or of its route written over it. */
  static ObjectNode with(ObjectNode base, ObjectNode part) {
    ObjectNode whole = base.deepCopy();
    ObjectNode route = whole.withObject("/routes/orders");
    part.forEachEntry(
        (name, value) -> {
          if (name.equals("routes")) {
            value.forEach(each -> route.setAll((ObjectNode) each.deepCopy()));
          } else {
            (SCHEMA.get("properties").has(name) ? whole : route).set(name, value.deepCopy());
          }
        });
    return whole;
  }
}
