package dev.turnout.brokers.redis.client;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.redis.routing.RedisStructure;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;

/** Encodes what a message has besides its body, for the store: a version, then its fields. */
public final class RedisMetadata {
  private static final int VERSION = 1;

  public interface Fields {
    void writeTo(DataOutputStream out) throws IOException;
  }

  private RedisMetadata() {}

  public static byte[] of(Fields fields) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeByte(VERSION);
      fields.writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static Message restore(RedisStructure structure, byte[] body, byte[] metadata) {
    if (metadata.length == 0) {
      return new PlainMessage(body, Map.of(), Map.of());
    }
    try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(metadata))) {
      if (in.readByte() != VERSION) {
        throw new BrokerException("The message was stored by another version of Turnout.");
      }
      return structure.restore(body, in);
    } catch (IOException e) {
      throw new BrokerException("The stored message is not from this kind of Redis queue.", e);
    }
  }
}
