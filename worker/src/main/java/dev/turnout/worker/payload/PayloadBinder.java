package dev.turnout.worker.payload;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import com.fasterxml.jackson.databind.exc.InvalidDefinitionException;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.turnout.messages.PayloadReader;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds a JSON payload to a handler's type, and refuses any value that would need a guess. */
public final class PayloadBinder<T> {
  public static final ObjectMapper JSON =
      JsonMapper.builder()
          .addModules(
              new Jdk8Module(),
              new JavaTimeModule(),
              new TimeParsingModule(),
              new JsonInTextModule(),
              new SimpleModule().addDeserializer(byte[].class, new KombuBytes()))
          .annotationIntrospector(new Conventions())
          .addHandler(new ListAsMap())
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .disable(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
          .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
          .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private final Class<T> type;
  private final ObjectReader reader;

  /** Introspects the type up front, or the first jobs would all do it at the same time. */
  public PayloadBinder(Class<T> type) {
    this.type = type;
    reader = JSON.readerFor(type);
  }

  /**
   * The written form comes first, since a type such as {@code JsonNode} takes either, and would
   * lose a GlobalID's model unnoticed. {@code UUID}, numbers and text refuse a wrapping object.
   */
  public T bind(PayloadReader.Payload payload) {
    byte[] form = payload.written();
    ObjectReader reading = reader;
    for (byte[] plainer : List.of(payload.closed(), payload.json())) {
      if (!Arrays.equals(form, plainer)) {
        try {
          return bind(reading, form);
        } catch (JobRefusal refusal) {
          form = plainer;
          reading = KombuBytes.knowing(reader, payload.written());
        }
      }
    }
    return bind(reading, form);
  }

  public T bind(byte[] json) {
    return bind(reader, json);
  }

  private T bind(ObjectReader reading, byte[] json) {
    try {
      T payload = reading.readValue(json);
      if (payload == null) {
        throw malformed("it is null");
      }
      return payload;
    } catch (JsonMappingException e) {
      throw malformed(describe(e, type));
    } catch (IOException | NumberFormatException e) {
      throw malformed("it does not fit " + type.getSimpleName());
    }
  }

  /** A form of the payload that stays equal if a broker re-encodes it or counts attempts in it. */
  public static byte[] canonical(byte[] json) {
    try {
      JsonNode payload = JSON.readTree(json);
      if (payload instanceof ObjectNode object) {
        object.remove(List.of("attempt", "attempts", "retry_count"));
      }
      return JSON.writer().with(JsonNodeFeature.WRITE_PROPERTIES_SORTED).writeValueAsBytes(payload);
    } catch (IOException | NumberFormatException e) {
      throw malformed("it is not JSON, or has a number out of range");
    }
  }

  public static JobRefusal malformed(String why) {
    return new JobRefusal("MalformedPayload", "The payload cannot be used: " + why + ".");
  }

  public static String snakeCase(String name) {
    return PropertyNamingStrategies.SnakeCaseStrategy.INSTANCE.translate(name);
  }

  /** Jackson's own messages quote the payload, which must stay out of logs. */
  private static String describe(JsonMappingException e, Class<?> type) {
    String place =
        Stream.concat(
                Stream.of(type.getSimpleName()),
                e.getPath().stream()
                    .map(step -> Objects.toString(step.getFieldName(), "" + step.getIndex())))
            .collect(Collectors.joining("."));
    if (e instanceof ValueInstantiationException && e.getCause() != null) {
      return place + " refused it with " + e.getCause();
    }
    if (e instanceof InvalidDefinitionException) {
      return place + " is of a type that cannot be bound";
    }
    return place
        + (e.getOriginalMessage().startsWith("Missing required")
            ? " is missing"
            : " does not fit its type");
  }

  /** A record's component is required unless it is Optional, and is also found in snake case. */
  private static final class Conventions extends JacksonAnnotationIntrospector {
    @Override
    public @Nullable Boolean hasRequiredMarker(AnnotatedMember member) {
      return member.getDeclaringClass().isRecord()
          ? Boolean.valueOf(member.getRawType() != Optional.class)
          : super.hasRequiredMarker(member);
    }

    @Override
    public @Nullable List<PropertyName> findPropertyAliases(Annotated annotated) {
      List<PropertyName> own = super.findPropertyAliases(annotated);
      if (own == null
          && annotated instanceof AnnotatedParameter parameter
          && parameter.getDeclaringClass().isRecord()) {
        RecordComponent[] components = parameter.getDeclaringClass().getRecordComponents();
        if (parameter.getIndex() < components.length) {
          return List.of(new PropertyName(snakeCase(components[parameter.getIndex()].getName())));
        }
      }
      return own;
    }
  }

  /** PHP writes a map as a list when it is empty, or when its keys happen to count from 0. */
  private static final class ListAsMap extends DeserializationProblemHandler {
    @Override
    public Object handleUnexpectedToken(
        DeserializationContext context, JavaType type, JsonToken token, JsonParser json, String why)
        throws IOException {
      if (token != JsonToken.START_ARRAY || !type.isMapLikeType()) {
        return NOT_HANDLED;
      }
      ObjectNode map = context.getNodeFactory().objectNode();
      context.readTree(json).forEach(item -> map.set(Integer.toString(map.size()), item));
      return context.readTreeAsValue(map, type);
    }
  }
}
