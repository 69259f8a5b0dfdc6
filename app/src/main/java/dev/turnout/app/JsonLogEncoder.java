package dev.turnout.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.encoder.EncoderBase;
import dev.turnout.common.Json;
import dev.turnout.common.LoggedRoute;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.slf4j.event.KeyValuePair;

/** Encodes a log record as one line of JSON, with the same field names as outcome lines. */
final class JsonLogEncoder extends EncoderBase<ILoggingEvent> {

  @Override
  public byte[] encode(ILoggingEvent event) {
    Map<String, Object> line = new LinkedHashMap<>();
    line.put("time", event.getInstant().truncatedTo(ChronoUnit.MILLIS).toString());
    line.put("level", event.getLevel().toString().toLowerCase(Locale.ROOT));
    line.put("message", SafeText.withoutPasswords(event.getFormattedMessage()));
    line.put("logger", event.getLoggerName());
    for (Object argument : requireNonNullElse(event.getArgumentArray(), new Object[0])) {
      if (argument instanceof LoggedRoute route) {
        line.put("route", route.name());
      }
    }
    for (KeyValuePair pair :
        requireNonNullElse(event.getKeyValuePairs(), List.<KeyValuePair>of())) {
      if (pair.value != null) {
        line.put(pair.key, pair.value instanceof Number ? pair.value : pair.value.toString());
      }
    }
    IThrowableProxy cause = event.getThrowableProxy();
    if (cause != null) {
      line.put("error_type", cause.getClassName());
      line.put("stack", SafeText.withoutPasswords(ThrowableProxyUtil.asString(cause)));
    }

    return (SafeText.inert(Json.write(line)) + "\n").getBytes(UTF_8);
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
