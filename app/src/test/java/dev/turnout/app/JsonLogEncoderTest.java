package dev.turnout.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.LoggingEvent;
import ch.qos.logback.core.encoder.Encoder;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.turnout.common.LoggedRoute;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.slf4j.event.KeyValuePair;

class JsonLogEncoderTest {
  @Test
  void writesOneLineWithTheOutcomeFieldsNamesAndNoPassword() throws IOException {
    LoggingEvent event =
        new LoggingEvent(
            "",
            new LoggerContext().getLogger("dev.turnout.x"),
            Level.WARN,
            "Route {}: {}",
            new IllegalStateException("cannot reach amqp://app:p@ss/word@mq"),
            new Object[] {new LoggedRoute("orders"), "two\n\"lines\""});
    event.setInstant(Instant.parse("2026-05-01T02:00:00.123456Z"));
    event.setKeyValuePairs(
        List.of(
            new KeyValuePair("message_id", "m-1"),
            new KeyValuePair("attempt", 2),
            new KeyValuePair("job_type", null)));

    String line = new String(new JsonLogEncoder().encode(event), UTF_8);

    assertThat(line)
        .hasLineCount(1)
        .startsWith(
            """
            {"time":"2026-05-01T02:00:00.123Z","level":"warn","message":"Route orders: two\\n\\"lines\\"",\
            "logger":"dev.turnout.x","route":"orders","message_id":"m-1","attempt":2,\
            "error_type":"java.lang.IllegalStateException",""");
    assertThat(new ObjectMapper().readTree(line).path("stack").asText()).contains("amqp://app@mq");
  }

  @Test
  void neitherFormShowsAPasswordOrCommandsATerminal() {
    LoggerContext context = new LoggerContext();
    String text = "amqp://app:secret@mq \u001b[2J \u009b2J \u202e";
    LoggingEvent event =
        new LoggingEvent(
            "", context.getLogger("x"), Level.WARN, text, new IllegalStateException(text), null);
    for (Encoder<ILoggingEvent> encoder : List.of(new JsonLogEncoder(), LogSetup.plain())) {
      encoder.setContext(context);
      encoder.start();

      assertThat(new String(encoder.encode(event), UTF_8))
          .contains("amqp://app@mq", "IllegalStateException")
          .doesNotContain("secret", "\u001b", "\u009b", "\u202e");
    }
  }
}
