package dev.turnout.app.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.turnout.config.RouteConfig;
import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import dev.turnout.messages.Side;
import dev.turnout.shadowwriter.outcomes.OutcomeIntake;
import dev.turnout.store.Store;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the published schema allows, the product accepts. */
class OutcomeSchemaTest {
  private static final ObjectNode TREE =
      Configurations.tree(Configurations.read("docs/outcome.schema.json"));
  private static final Schema SCHEMA =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12).getSchema(TREE);
  private static final String FULL =
      """
      {"outcome":"retry","message_id":7,"job_type":"order.paid","attempt":2,"trace_id":"a1",\
      "time":"2027-01-31 14:05:00","key":1001,"error_type":"Timeout","duration_ms":6.8,"db_ms":1,\
      "http_ms":2,"cpu_ms":3,"boot_ms":0,"memory_bytes":4096,"version":"v2","attempt_nonce":"9f",\
      "live_queue":"orders.legacy","changes":{"not_comparable":"locked"},\
      "rows":{"invoices":[{"id":1}],"notes":{"id":2}},"effects":[{"type":"email"}]}""";

  @TempDir Path folder;

  @Test
  void theFullLineHasEveryField() {
    assertThat(Configurations.tree(FULL).fieldNames())
        .toIterable()
        .containsExactlyInAnyOrderElementsOf(() -> TREE.get("properties").fieldNames());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        FULL,
        "{\"outcome\":\"success\"}",
        "{\"outcome\":\"success\",\"changes\":\"{}\"}",
        "{\"outcome\":\"failed\",\"time\":1801404300.25,\"attempt\":null,\"rows\":[],\"effects\":null}"
      })
  void bothAccept(String line) {
    assertThat(SCHEMA.validate(Configurations.tree(line))).isEmpty();
    assertThat(accepted(line)).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"message_id\":1}", "{\"outcome\":\"fine\"}"})
  void bothRefuse(String line) {
    assertThat(SCHEMA.validate(Configurations.tree(line))).isNotEmpty();
    assertThat(accepted(line)).isZero();
  }

  private long accepted(String line) {
    RouteConfig route =
        Configurations.load(Configurations.smallest().get(0).toString()).routes().get("orders");
    try (Store store = new Store(Database.of(Url.parse("sqlite:turnout.db"), folder))) {
      return new OutcomeIntake(store)
          .ingest(route, Side.LEGACY, new ByteArrayInputStream(line.getBytes(UTF_8)))
          .accepted();
    }
  }
}
