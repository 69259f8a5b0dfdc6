package dev.turnout.brokers.sqs.client;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.turnout.brokers.BrokerException;
import dev.turnout.common.Json;
import dev.turnout.messages.Message;
import dev.turnout.messages.MessageEdit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An SQS message: its body, its attributes, and its system attributes as properties. */
public final class SqsMessage implements Message {
  static final String GROUP = "group_id";
  static final String TRACE = "trace_header";

  static final String SENT = "sent_timestamp";
  public static final String RECEIVES = "receive_count";
  public static final String REDRIVEN_FROM = "dead_letter_source";

  /** Not {@code message_id}: the next queue assigns a new id, so no consumer ever sees this one. */
  static final String ID = "sqs_message_id";

  private static final int VERSION = 1;

  /** The attributes by which a consumer is told where to answer. */
  private static final List<String> REPLY_ATTRIBUTES =
      List.of(
          "reply_to",
          "reply-to",
          "replyTo",
          "ResponseQueueUrl",
          "JMS_SQSReplyToQueueName",
          "JMS_SQSReplyToQueueURL");

  private final byte[] body;
  private final Map<String, SqsAttribute> attributes;
  private final Map<String, String> properties;
  private final String identity;
  private final int wireBytes;

  private record Metadata(
      int version, Map<String, SqsAttribute> attributes, Map<String, String> properties) {}

  SqsMessage(
      byte[] body,
      Map<String, SqsAttribute> attributes,
      Map<String, String> properties,
      String identity) {
    this.body = body;
    this.attributes = attributes;
    this.properties = properties;
    this.identity = identity;
    int bytes = body.length;
    for (Map.Entry<String, SqsAttribute> attribute : attributes.entrySet()) {
      bytes += attribute.getValue().wireBytes(attribute.getKey());
    }
    wireBytes = bytes;
  }

  /** The headers of a message from elsewhere become String attributes. */
  public static SqsMessage of(Message message) {
    if (message instanceof SqsMessage own) {
      return own;
    }
    Map<String, SqsAttribute> attributes = SqsAttribute.strings(message.headers());
    return new SqsMessage(message.body(), attributes, message.properties(), newIdentity());
  }

  /** Gives it a new identity, or a FIFO queue would drop a replay as a repeat of the original. */
  public static SqsMessage restore(byte[] body, byte[] metadata) {
    if (metadata.length == 0) {
      return new SqsMessage(body, Map.of(), Map.of(), newIdentity());
    }
    try {
      Metadata stored = Json.MAPPER.readValue(metadata, Metadata.class);
      if (stored.version() != VERSION) {
        throw new BrokerException("This message was stored by another version of Turnout.");
      }
      return new SqsMessage(body, stored.attributes(), stored.properties(), newIdentity());
    } catch (IOException e) {
      throw new BrokerException("This stored message did not come from SQS.", e);
    }
  }

  private static String newIdentity() {
    return UUID.randomUUID().toString();
  }

  /** A copy without reply attributes, so that its consumer cannot answer the real producer. */
  public SqsMessage withoutReplyAddress() {
    Map<String, SqsAttribute> kept = new LinkedHashMap<>(attributes);
    REPLY_ATTRIBUTES.forEach(kept::remove);
    return with(body, kept);
  }

  public SqsMessage revised(@Nullable MessageEdit revision) {
    if (revision == null) {
      return this;
    }
    Map<String, SqsAttribute> kept = new LinkedHashMap<>(attributes);
    kept.keySet().removeAll(revision.removed());
    kept.putAll(SqsAttribute.strings(revision.changed()));
    return with(revision.body(), kept);
  }

  public SqsMessage with(byte[] otherBody, Map<String, SqsAttribute> otherAttributes) {
    return new SqsMessage(otherBody, otherAttributes, properties, identity);
  }

  public @Nullable Instant sentAt() {
    String millis = properties.get(SENT);
    return millis == null ? null : Instant.ofEpochMilli(Long.parseLong(millis));
  }

  /** The same over redeliveries and distinct between messages, so it is the deduplication id. */
  public String identity() {
    return identity;
  }

  /** FIFO queues require a group. Only a message that came from elsewhere needs the default. */
  public String fifoGroup() {
    return properties.getOrDefault(GROUP, "default");
  }

  public Map<String, SqsAttribute> attributes() {
    return attributes;
  }

  /** Its size by SQS's count: the body, and each attribute's name, type and value. */
  public int wireBytes() {
    return wireBytes;
  }

  @Override
  public byte[] body() {
    return body;
  }

  @Override
  public Map<String, String> headers() {
    Map<String, String> headers = new LinkedHashMap<>();
    attributes.forEach((name, attribute) -> headers.put(name, attribute.asText()));
    return headers;
  }

  @Override
  public @Nullable String header(String name) {
    SqsAttribute attribute = attributes.get(name);
    return attribute == null ? null : attribute.asText();
  }

  @Override
  public Map<String, String> properties() {
    return properties;
  }

  @Override
  public byte[] metadata() {
    try {
      return Json.MAPPER.writeValueAsBytes(new Metadata(VERSION, attributes, properties));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Message content() {
    return SqsWrappers.unwrap(this);
  }

  @Override
  public boolean copyable() {
    return !SqsWrappers.isS3Pointer(content());
  }

  @Override
  public int sizeBytes() {
    return wireBytes + 1024;
  }
}
