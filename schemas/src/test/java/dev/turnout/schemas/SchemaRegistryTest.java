package dev.turnout.schemas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.messages.SchemaUnavailableException;
import dev.turnout.messages.Schemas;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.MockRegistry;
import dev.turnout.testkit.kafka.MockRegistry.State;
import java.util.List;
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
    mock.become(State.SILENT);
    assertThatThrownBy(() -> registry.find("1"))
        .isInstanceOfSatisfying(
            SchemaUnavailableException.class, e -> assertThat(e.isPending()).isTrue());
    assertThatThrownBy(() -> fetched(registry, id)).hasMessageNotContaining("s3cret");

    mock.become(State.UP);
    Waits.forThat("it has the schema").ignoreExceptions().until(() -> registry.find("1") != null);
  }

  @Test
  void onlyTheRegistrysOwnRepeatedAnswerMakesASchemaUnknown() {
    assertThat(fetched(registry, 99)).isNull();
    assertThat(mock.requests).hasValue(2);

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

  private static String errors(SchemaRegistry registry, String source) {
    return String.join("\n", registry.check(source, List.of(), false).errors());
  }

  private static Schemas.Decoder fetched(Schemas schemas, int id) {
    return SchemaUnavailableException.awaiting(() -> schemas.find(Integer.toString(id)));
  }
}
