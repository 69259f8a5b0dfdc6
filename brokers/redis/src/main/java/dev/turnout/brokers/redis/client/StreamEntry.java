package dev.turnout.brokers.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.messages.Message;
import dev.turnout.messages.MessageLimits;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.io.DataInputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An entry of a stream. One field is its body, and the others are its headers.
 *
 * @param fields names and values in turn, in their order, which may repeat a name
 * @param bodyAt where in the fields the body is; -1 when there is none, or {@link #UNFETCHED}
 */
public record StreamEntry(String id, List<byte[]> fields, int bodyAt) implements Message {
  public static final String USUAL_FIELD = "message";

  private static final byte[] EMPTY = new byte[0];

  /** The entry is too large to read, and its long fields were left in the server. */
  private static final int UNFETCHED = -2;

  /** The body is the named field; with no name, {@code message} or else the only field. */
  public static StreamEntry of(Response entry, @Nullable String field) {
    String id = entry.get(0).toString();
    List<byte[]> fields = entry.get(1).stream().map(Response::toBytes).toList();
    return entry.size() > 2 ? unfetched(id, fields) : of(id, fields, field);
  }

  public static StreamEntry unfetched(String id, List<byte[]> shortFields) {
    return new StreamEntry(id, shortFields, UNFETCHED);
  }

  static StreamEntry of(String id, List<byte[]> fields, @Nullable String field) {
    int bodyAt = field == null && fields.size() == 2 ? 1 : -1;
    for (int i = 0; bodyAt < 0 && i < fields.size(); i += 2) {
      if (text(fields.get(i)).equals(Objects.requireNonNullElse(field, USUAL_FIELD))) {
        bodyAt = i + 1;
      }
    }
    return new StreamEntry(id, fields, bodyAt);
  }

  /** One of Symfony's messages that is in no stream yet. */
  public static StreamEntry unsent(byte[] body) {
    return new StreamEntry("0-0", List.of(USUAL_FIELD.getBytes(UTF_8), body), 1);
  }

  public StreamEntry with(Map<String, String> headers) {
    List<byte[]> more = new ArrayList<>(fields);
    headers.forEach(
        (name, value) -> more.addAll(List.of(name.getBytes(UTF_8), value.getBytes(UTF_8))));
    return new StreamEntry(id, more, bodyAt);
  }

  public StreamEntry without(Set<String> names, @Nullable String field) {
    List<byte[]> rest = new ArrayList<>();
    for (int i = 0; i < fields.size(); i += 2) {
      if (!names.contains(text(fields.get(i)))) {
        rest.addAll(fields.subList(i, i + 2));
      }
    }
    return rest.isEmpty() ? this : of(id, rest, field);
  }

  public StreamEntry withBody(byte[] body) {
    List<byte[]> changed = new ArrayList<>(fields);
    if (bodyAt >= 0) {
      changed.set(bodyAt, body);
    }
    return new StreamEntry(id, changed, bodyAt);
  }

  /** Adds the entry to a script's arguments: the count of names and values, and then those. */
  public void addTo(Request request) {
    List<byte[]> sent = copyable() ? fields : List.of();
    request.arg(sent.size());
    sent.forEach(request::arg);
  }

  public Instant added() {
    return Instant.ofEpochMilli(Long.parseUnsignedLong(id.substring(0, id.indexOf('-'))));
  }

  public static StreamEntry restore(byte[] body, DataInputStream in) throws IOException {
    String id = in.readUTF();
    int bodyAt = in.readInt();
    List<byte[]> fields = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      fields.add(fields.size() == bodyAt ? body : in.readNBytes(in.readInt()));
    }
    return new StreamEntry(id, fields, bodyAt);
  }

  @Override
  public byte[] body() {
    if (bodyAt == UNFETCHED) {
      return MessageLimits.oversizedBody();
    }
    return bodyAt < 0 ? EMPTY : fields.get(bodyAt);
  }

  @Override
  public boolean copyable() {
    return bodyAt != UNFETCHED;
  }

  @Override
  public Map<String, String> headers() {
    Map<String, String> headers = new LinkedHashMap<>();
    for (int i = 1; i < fields.size(); i += 2) {
      if (i != bodyAt) {
        headers.put(text(fields.get(i - 1)), text(fields.get(i)));
      }
    }
    return headers;
  }

  @Override
  public @Nullable String header(String name) {
    return bodyAt >= 0 && fields.size() == 2 ? null : headers().get(name);
  }

  @Override
  public Map<String, String> properties() {
    return Map.of("entry_id", id);
  }

  @Override
  public byte[] metadata() {
    if (bodyAt == UNFETCHED) {
      throw OversizedMessage.cannotBeStored();
    }
    return RedisMetadata.of(
        out -> {
          out.writeUTF(id);
          out.writeInt(bodyAt);
          out.writeInt(fields.size());
          for (int i = 0; i < fields.size(); i++) {
            if (i != bodyAt) {
              out.writeInt(fields.get(i).length);
              out.write(fields.get(i));
            }
          }
        });
  }

  @Override
  public int sizeBytes() {
    int size = 256;
    for (byte[] field : fields) {
      size += field.length + 16;
    }
    return size;
  }

  private static String text(byte[] bytes) {
    return new String(bytes, UTF_8);
  }
}
