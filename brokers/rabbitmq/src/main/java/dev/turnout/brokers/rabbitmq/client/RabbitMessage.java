package dev.turnout.brokers.rabbitmq.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.rabbitmq.internal.HeaderTable;
import dev.turnout.messages.Message;
import dev.turnout.messages.MessageEdit;
import dev.turnout.messages.PlainMessage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A message with its properties as the broker sent them. They are decoded only when asked for. */
public record RabbitMessage(
    byte[] body, EncodedProperties wireProperties, String exchange, String routingKey)
    implements Message {
  private static final byte METADATA_VERSION = 1;
  private static final byte[] PERSISTENT = {2};

  /**
   * Converts any other kind of message to a persistent one, keeping the properties that AMQP has.
   *
   * @throws IllegalArgumentException when a property does not fit its AMQP type
   */
  public static RabbitMessage of(Message message, String queue) {
    if (message instanceof RabbitMessage own) {
      return own;
    }
    EncodedProperties properties =
        EncodedProperties.EMPTY.with(AmqpProperty.DELIVERY_MODE, PERSISTENT);
    for (Map.Entry<String, String> given : message.properties().entrySet()) {
      AmqpProperty property = AmqpProperty.BY_LABEL.get(given.getKey());
      if (property != null) {
        properties = properties.with(property, property.encode(given.getValue()));
      }
    }
    return new RabbitMessage(message.body(), properties, "", queue).withHeaders(message.headers());
  }

  public static Message restore(byte[] body, byte[] metadata) {
    if (metadata.length == 0) {
      return new PlainMessage(body, Map.of(), Map.of());
    }
    ByteBuffer in = ByteBuffer.wrap(metadata);
    if (in.get() != METADATA_VERSION) {
      throw new BrokerException("The stored message was not written by this RabbitMQ route.");
    }
    String exchange = readText(in);
    String routingKey = readText(in);
    byte[] properties = Arrays.copyOfRange(metadata, in.position(), metadata.length);
    return new RabbitMessage(body, new EncodedProperties(properties), exchange, routingKey);
  }

  private static String readText(ByteBuffer in) {
    byte[] text = new byte[in.getShort()];
    in.get(text);
    return new String(text, UTF_8);
  }

  /** Null removes the property. */
  public RabbitMessage with(AmqpProperty property, @Nullable String text) {
    EncodedProperties changed =
        wireProperties.with(property, text == null ? null : property.encode(text));
    return new RabbitMessage(body, changed, exchange, routingKey);
  }

  public RabbitMessage withHeaders(Map<String, String> added) {
    return edited(added::containsKey, added);
  }

  public RabbitMessage without(Predicate<String> headerName) {
    return edited(headerName, Map.of());
  }

  private RabbitMessage edited(Predicate<String> removed, Map<String, String> added) {
    List<HeaderTable.Entry> headers = new ArrayList<>(wireProperties.headers().entries());
    headers.removeIf(entry -> removed.test(entry.name()));
    added.forEach((name, text) -> headers.add(HeaderTable.Entry.ofText(name, text)));
    return new RabbitMessage(
        body, wireProperties.with(new HeaderTable(headers)), exchange, routingKey);
  }

  public RabbitMessage revised(@Nullable MessageEdit revision) {
    if (revision == null) {
      return this;
    }
    RabbitMessage revised =
        new RabbitMessage(revision.body(), wireProperties, exchange, routingKey);
    return revised.without(revision.removed()::contains).withHeaders(revision.changed());
  }

  /** Sets the exchange and key, unless one is too long for AMQP, as a header's value may be. */
  public RabbitMessage via(String otherExchange, String otherKey) {
    boolean fit = AmqpProperty.isShort(otherExchange) && AmqpProperty.isShort(otherKey);
    return fit ? new RabbitMessage(body, wireProperties, otherExchange, otherKey) : this;
  }

  @Override
  public byte[] metadata() {
    byte[] from = exchange.getBytes(UTF_8);
    byte[] key = routingKey.getBytes(UTF_8);
    byte[] properties = wireProperties.bytes();
    return ByteBuffer.allocate(1 + 2 * Short.BYTES + from.length + key.length + properties.length)
        .put(METADATA_VERSION)
        .putShort((short) from.length)
        .put(from)
        .putShort((short) key.length)
        .put(key)
        .put(properties)
        .array();
  }

  @Override
  public Map<String, String> headers() {
    Map<String, String> headers = new LinkedHashMap<>();
    for (HeaderTable.Entry entry : wireProperties.headers().entries()) {
      headers.computeIfAbsent(entry.name(), name -> entry.text());
    }
    return headers;
  }

  @Override
  public @Nullable String header(String name) {
    return wireProperties.headers().text(name);
  }

  @Override
  public Map<String, String> properties() {
    Map<String, String> properties =
        new TreeMap<>(Map.of("exchange", exchange, "routing_key", routingKey));
    AmqpProperty.BY_LABEL
        .keySet()
        .forEach(name -> properties.computeIfAbsent(name, this::property));
    return properties;
  }

  @Override
  public @Nullable String property(String name) {
    AmqpProperty property = AmqpProperty.BY_LABEL.get(name);
    if (property != null) {
      return wireProperties.text(property);
    }
    return switch (name) {
      case "exchange" -> exchange;
      case "routing_key" -> routingKey;
      default -> null;
    };
  }

  @Override
  public int sizeBytes() {
    return Message.super.sizeBytes() + wireProperties.bytes().length;
  }
}
