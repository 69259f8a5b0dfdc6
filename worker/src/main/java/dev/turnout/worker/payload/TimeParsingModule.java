package dev.turnout.worker.payload;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.regex.Pattern;

/** A Jackson module that parses times as producers write them, and rejects impossible years. */
final class TimeParsingModule extends SimpleModule {
  private static final Pattern SPACED = Pattern.compile("\\d{4}-\\d\\d-\\d\\d \\d\\d:\\S+");
  private static final int LAST_YEAR = 9999;

  @Override
  public void setupModule(SetupContext setup) {
    setup.addDeserializationProblemHandler(new SpaceForT());
    setup.addBeanDeserializerModifier(
        new BeanDeserializerModifier() {
          @Override
          public JsonDeserializer<?> modifyDeserializer(
              DeserializationConfig config, BeanDescription type, JsonDeserializer<?> usual) {
            return Temporal.class.isAssignableFrom(type.getBeanClass())
                ? new YearCheck(usual)
                : usual;
          }
        });
  }

  /** PHP, Python and SQL put a space between the date and the time. */
  private static final class SpaceForT extends DeserializationProblemHandler {
    @Override
    public Object handleWeirdStringValue(
        DeserializationContext context, Class<?> type, String text, String why) throws IOException {
      return Temporal.class.isAssignableFrom(type) && SPACED.matcher(text).matches()
          ? context.readTreeAsValue(TextNode.valueOf(text.replace(' ', 'T')), type)
          : NOT_HANDLED;
    }
  }

  /** Numbers are read as seconds, so JavaScript's milliseconds would give a year beyond 50,000. */
  private static final class YearCheck extends DelegatingDeserializer {
    YearCheck(JsonDeserializer<?> usual) {
      super(usual);
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> usual) {
      return new YearCheck(usual);
    }

    @Override
    public Object deserialize(JsonParser json, DeserializationContext context) throws IOException {
      Object value = super.deserialize(json, context);
      Object dated = value instanceof Instant instant ? instant.atOffset(ZoneOffset.UTC) : value;
      if (dated instanceof Temporal time
          && time.isSupported(ChronoField.YEAR)
          && time.get(ChronoField.YEAR) > LAST_YEAR) {
        return context.reportInputMismatch(this, "The year is beyond %d", LAST_YEAR);
      }
      return value;
    }
  }
}
