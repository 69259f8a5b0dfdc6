package dev.turnout.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.encoder.EncoderBase;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import org.slf4j.event.KeyValuePair;

/** Encodes a log record as one line of JSON, with the same field names as outcome lines. */
final class JsonLogEncoder extends EncoderBase<ILoggingEvent> {
  private static final JsonFactory JSON = new JsonFactory();

  @Override
  public byte[] encode(ILoggingEvent event) {
    StringWriter line = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(line)) {
      json.writeStartObject();
      json.writeStringField("time", event.getInstant().truncatedTo(ChronoUnit.MILLIS).toString());
      json.writeStringField("level", event.getLevel().toString().toLowerCase(Locale.ROOT));
      json.writeStringField("message", SafeText.withoutPasswords(event.getFormattedMessage()));
      json.writeStringField("logger", event.getLoggerName());
      // By convention, a sentence about a route starts with its name.
      if (String.valueOf(event.getMessage()).startsWith("Route {}")
          && event.getArgumentArray() != null) {
        json.writeStringField("route", String.valueOf(event.getArgumentArray()[0]));
      }
      for (KeyValuePair pair :
          requireNonNullElse(event.getKeyValuePairs(), List.<KeyValuePair>of())) {
        if (pair.value != null) {
          json.writeObjectField(
              pair.key, pair.value instanceof Number ? pair.value : pair.value.toString());
        }
      }
      IThrowableProxy cause = event.getThrowableProxy();
      if (cause != null) {
        json.writeStringField("error_type", cause.getClassName());
        json.writeStringField(
            "stack", SafeText.withoutPasswords(ThrowableProxyUtil.asString(cause)));
      }
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return (SafeText.inert(line.toString()) + "\n").getBytes(UTF_8);
  }

  @Override
  public byte[] headerBytes() {
    return new byte[0];
  }

  @Override
  public byte[] footerBytes() {
    return new byte[0];
  }
}
