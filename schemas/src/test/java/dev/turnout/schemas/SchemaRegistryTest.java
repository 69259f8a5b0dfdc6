package dev.turnout.schemas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.connections.Url;
import dev.turnout.messages.Format;
import dev.turnout.messages.JobLayout;
import dev.turnout.messages.JobReader;
import dev.turnout.messages.Message;
import dev.turnout.messages.PayloadReader;
import dev.turnout.messages.PlainMessage;
import dev.turnout.messages.SchemaUnavailableException;
import dev.turnout.messages.SchemaUnavailableException.Cause;
import dev.turnout.messages.Schemas;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.MockRegistry;
import dev.turnout.testkit.kafka.MockRegistry.Reference;
import dev.turnout.testkit.kafka.MockRegistry.State;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SchemaRegistryTest {
  private static final List<String> SIDES = List.of("orders-old", "orders.new");

  private final MockRegistry mock = new MockRegistry();
  private final SchemaRegistry registry = Registries.at(mock.url());
  private final int id = mock.register("orders-value", "AVRO", "\"long\"");

  @AfterEach
  void stop() {
    mock.close();
  }

  @Test
  void aSilentRegistryBlocksNoLookUpAndIsAskedAgain() {
    SchemaRegistry registry = impatient(Duration.ofMillis(300), Duration.ZERO);
    mock.become(State.SILENT);
    assertThatThrownBy(() -> registry.find("1"))
        .isInstanceOfSatisfying(
            SchemaUnavailableException.class, e -> assertThat(e.isPending()).isTrue());
    assertThatThrownBy(() -> fetched(registry, id)).hasMessageNotContaining("s3cret");

    mock.become(State.UP);
    Waits.forThat("it has the schema").ignoreExceptions().until(() -> registry.find("1") != null);
  }

  @Test
  void aSchemaThatAReplicaLacksIsAskedForUntilItComes() {
    mock.become(State.BEHIND);
    assertThat(whyMissing(registry, id)).isEqualTo(Cause.ABSENT);
    mock.become(State.UP);
    Waits.forThat("it has the schema").ignoreExceptions().until(() -> registry.find("1") != null);
  }

  @Test
  void aSchemaThatStaysUnusableIsNoOutage() {
    int dangling = mock.register("a", "AVRO", "\"shop.Line\"", new Reference("shop.Line", "gone"));
    int broken = mock.register("b", "AVRO", "{");
    SchemaRegistry impatient = impatient(Waits.LIMIT, Duration.ZERO);
    assertThat(whyMissing(registry, dangling)).isEqualTo(Cause.OUTAGE);
    assertThat(whyMissing(impatient, dangling)).isEqualTo(Cause.UNUSABLE);
    assertThat(whyMissing(impatient, broken)).isEqualTo(Cause.UNUSABLE);

    JobLayout layout = new JobLayout(Format.JSON, List.of(), Map.of(), null, null, impatient);
    Message job = new PlainMessage(MockRegistry.frame(broken, new byte[1]), Map.of(), Map.of());
    assertThat(new JobReader(layout).missingSchema(job)).as("what a worker waits for").isNull();
    assertThatThrownBy(() -> new PayloadReader(layout, false).read(job))
        .hasMessageContaining("cannot be used");
  }

  @Test
  void refusesAnEndlessReply() {
    int huge = mock.register("a", "JSON", " ".repeat(17 << 20));
    assertThatThrownBy(() -> fetched(impatient(Waits.LIMIT, Duration.ZERO), huge))
        .hasMessageContaining("larger than 16 MiB");
  }

  @Test
  void onlyTheRegistrysOwnLatestAnswerMakesASchemaUnknown() {
    SchemaRegistry impatient = impatient(Waits.LIMIT, Duration.ZERO);
    assertThat(fetched(impatient, 99)).isNull();
    mock.become(State.FAILING);
    Waits.forThat("it is an outage").until(() -> whyMissing(impatient, 99) == Cause.OUTAGE);

    SchemaRegistry elsewhere = Registries.at(mock.url().replaceFirst("/[^/]+$", "/other"));
    assertThatThrownBy(() -> fetched(elsewhere, id)).hasMessageContaining("answers 404");
  }

  @Test
  void triesTheNextHost() {
    String both = mock.url().replace("@", "@127.0.0.1:" + Ports.free() + ",");
    assertThat(fetched(Registries.at(both), id)).isNotNull();
  }

  @ParameterizedTest
  @EnumSource(names = {"UP", "WITHOUT_ALIASES"})
  void theSidesHaveTheSourcesSubjectsBeforeANewSchemasMessagesAreRouted(State state) {
    mock.become(state);
    mock.register("orders-eu-value", "AVRO", "\"int\"");
    assertThat(registry.check("orders", SIDES, false).errors())
        .hasSize(2)
        .allMatch(error -> error.endsWith("Run `turnout check --create`."));
    assertThat(registry.check("orders", SIDES, true).created())
        .containsExactly("subject orders-old-value", "subject orders.new-value");
    assertThat(registry.check("orders", SIDES, false).errors()).isEmpty();

    int key = mock.register("orders-key", "AVRO", "\"string\"");
    int next = mock.register("orders-value", "AVRO", "\"double\"");
    assertThat(fetched(registry, next)).isNotNull();
    assertThat(mock.idsOf("orders.new-key")).isEmpty();
    assertThat(fetched(registry.forRouting("orders", SIDES), next)).isNotNull();
    assertThat(mock.idsOf("orders.new-value")).containsExactly(id, next);
    assertThat(mock.idsOf("orders-old-key")).containsExactly(key);
  }

  @ParameterizedTest
  @EnumSource(names = {"LEADERLESS", "THROTTLED"})
  void aFailedWriteHoldsUpNoMessageAndIsTriedAgain(State state) {
    mock.become(state);
    assertThat(fetched(registry.forRouting("orders", SIDES), id)).isNotNull();
    mock.become(State.UP);
    Waits.forThat("the subjects are there")
        .until(() -> mock.idsOf("orders.new-value").contains(id));
  }

  @Test
  void onePassServesAllOfTheSourcesSubjects() {
    int other = mock.register("orders-shop.Sent", "AVRO", "\"int\"");
    Schemas routing = registry.forRouting("orders", SIDES);
    fetched(routing, id);
    Waits.forThat("the pass has ended").until(() -> mock.idsOf("orders.new-value").contains(id));
    int requests = mock.requests.get();
    assertThat(fetched(routing, other)).isNotNull();
    assertThat(mock.requests).hasValue(requests + 1);
  }

  @Test
  void registersNothingThroughAnAliasOrInASubjectWithItsOwnHistory() {
    mock.register("payments-value", "AVRO", "\"int\"");
    mock.register("orders-old-value", "AVRO", "\"string\"");
    mock.alias("orders.new-value", "payments-value");
    assertThat(registry.check("orders", SIDES, true).errors())
        .satisfiesExactly(
            error -> assertThat(error).contains("versions of its own"),
            error -> assertThat(error).contains("alias of payments-value"));

    mock.become(State.BEHIND);
    registry.check("orders", List.of("orders.shadow"), true);
    assertThat(mock.idsOf("orders.shadow-value")).containsExactly(id);
    assertThat(mock.registeredUnder).isEmpty();
  }

  @Test
  void aUserWhoMayNotWriteSubjectsStillRoutes() {
    mock.become(State.READ_ONLY);
    assertThat(fetched(registry.forRouting("orders", SIDES), id)).isNotNull();
    assertThat(registry.check("orders", SIDES, true).errors())
        .hasSize(2)
        .allMatch(error -> error.contains("answers 403 to PUT /config/orders"));
  }

  @Test
  void checkNamesWhatIsWrong() {
    assertThat(errors(Registries.at(mock.url().replace("s3cret", "wrong")), "orders"))
        .contains("correct the login")
        .doesNotContain("wrong");
    assertThat(errors(Registries.at("http://127.0.0.1:" + Ports.free()), "orders"))
        .contains("cannot be reached");
    assertThat(registry.check("typo", SIDES, false).warnings())
        .singleElement()
        .asString()
        .contains("typo-value");

    mock.register("broken-value", "AVRO", "\"shop.Missing\"");
    assertThat(errors(registry, "broken")).contains("AVRO schema 2, which cannot be used");
    mock.register("events-value", "PROTOBUF", "");
    mock.become(State.WITHOUT_DESCRIPTORS);
    assertThat(errors(registry, "events")).contains("ignores format=serialized");
  }

  private SchemaRegistry impatient(Duration timeout, Duration replicaLag) {
    return new SchemaRegistry(new RegistryClient(Url.parse(mock.url()), null, timeout), replicaLag);
  }

  private static Cause whyMissing(Schemas schemas, int id) {
    try {
      fetched(schemas, id);
      return null;
    } catch (SchemaUnavailableException e) {
      return e.why();
    }
  }

  private static String errors(SchemaRegistry registry, String source) {
    return String.join("\n", registry.check(source, List.of(), false).errors());
  }

  private static Schemas.Decoder fetched(Schemas schemas, int id) {
    return SchemaUnavailableException.awaiting(() -> schemas.find(Integer.toString(id)));
  }
}
