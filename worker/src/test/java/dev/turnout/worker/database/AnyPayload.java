package dev.turnout.worker.database;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.connections.Database;
import dev.turnout.messages.Format;
import dev.turnout.messages.PayloadReader;
import dev.turnout.messages.PlainMessage;
import dev.turnout.worker.payload.JobRefusal;
import dev.turnout.worker.payload.PayloadBinder;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What must hold for any message, and any SQL. Jazzer can drive it too, as its target class. */
public final class AnyPayload {
  enum Tier {
    GOLD
  }

  record Line(long id, Optional<BigDecimal> price) {}

  record Order(
      Optional<Instant> at,
      Optional<OffsetDateTime> zoned,
      Optional<LocalDateTime> local,
      Optional<LocalDate> day,
      Optional<Tier> tier,
      Optional<List<Line>> lines,
      Optional<Map<String, Integer>> tags,
      Optional<JsonNode> any) {}

  private static final List<PayloadBinder<?>> BINDERS =
      List.of(new PayloadBinder<>(Order.class), new PayloadBinder<>(JsonNode.class));
  private static final PayloadReader PAYLOADS = new PayloadReader(Format.JSON);

  private AnyPayload() {}

  public static void fuzzerTestOneInput(byte[] body) {
    for (Database.Dialect dialect : Database.Dialect.values()) {
      assertThat(
              TransactionStatements.endsTransaction("COMMIT;" + new String(body, UTF_8), dialect))
          .isTrue();
    }
    byte[] json;
    try {
      json = PAYLOADS.read(new PlainMessage(body, Map.of(), Map.of())).json();
    } catch (IllegalArgumentException unreadable) {
      return;
    }
    BINDERS.forEach(binder -> doneOrRefused(() -> binder.bind(json)));
    doneOrRefused(() -> PayloadBinder.canonical(json));
  }

  /** Any other exception would be retried, and its message may quote the payload. */
  private static void doneOrRefused(Runnable step) {
    try {
      step.run();
    } catch (JobRefusal refusal) {
      assertThat(refusal.errorType()).isEqualTo("MalformedPayload");
    }
  }
}
