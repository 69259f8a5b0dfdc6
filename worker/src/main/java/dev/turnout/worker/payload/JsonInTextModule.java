package dev.turnout.worker.payload;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.type.CollectionType;
import com.fasterxml.jackson.databind.type.MapType;
import java.io.IOException;

/** A Jackson module that binds a string which holds JSON to a record, list or map. */
final class JsonInTextModule extends SimpleModule {
  @Override
  public void setupModule(SetupContext setup) {
    setup.addDeserializationProblemHandler(new IntoRecord());
    setup.addBeanDeserializerModifier(
        new BeanDeserializerModifier() {
          @Override
          public JsonDeserializer<?> modifyCollectionDeserializer(
              DeserializationConfig config,
              CollectionType type,
              BeanDescription description,
              JsonDeserializer<?> usual) {
            return new IntoContainer(usual, type);
          }

          @Override
          public JsonDeserializer<?> modifyMapDeserializer(
              DeserializationConfig config,
              MapType type,
              BeanDescription description,
              JsonDeserializer<?> usual) {
            return new IntoContainer(usual, type);
          }
        });
  }

  private static boolean holdsJson(JsonParser json) throws IOException {
    String text = json.hasToken(JsonToken.VALUE_STRING) ? json.getText().stripLeading() : "";
    return text.startsWith("{") || text.startsWith("[");
  }

  private static Object bind(JsonParser json, DeserializationContext context, JavaType type)
      throws IOException {
    return context.readTreeAsValue(
        PayloadBinder.JSON
            .reader()
            .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .readTree(json.getText()),
        type);
  }

  /** Jackson asks this only about a class that has no way of its own to be made from text. */
  private static final class IntoRecord extends DeserializationProblemHandler {
    @Override
    public Object handleMissingInstantiator(
        DeserializationContext context,
        Class<?> type,
        ValueInstantiator instantiator,
        JsonParser json,
        String why)
        throws IOException {
      // The arguments of a generic type are not known here, so its members could get wrong types.
      return type.getTypeParameters().length == 0 && holdsJson(json)
          ? bind(json, context, context.constructType(type))
          : NOT_HANDLED;
    }
  }

  private static final class IntoContainer extends DelegatingDeserializer {
    private final JavaType type;

    IntoContainer(JsonDeserializer<?> usual, JavaType type) {
      super(usual);
      this.type = type;
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> usual) {
      return new IntoContainer(usual, type);
    }

    @Override
    public Object deserialize(JsonParser json, DeserializationContext context) throws IOException {
      return holdsJson(json) ? bind(json, context, type) : super.deserialize(json, context);
    }
  }
}
