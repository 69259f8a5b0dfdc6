package dev.turnout.messages.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.messages.Message;
import dev.turnout.messages.Reason;
import dev.turnout.messages.encoding.BodyDecoder;
import dev.turnout.messages.encoding.ByteArrays;
import dev.turnout.messages.encoding.EncodedValue;
import dev.turnout.messages.encoding.JsonSelection;
import dev.turnout.messages.encoding.JsonValue;
import dev.turnout.messages.encoding.PhpValue;
import dev.turnout.messages.encoding.Scalars;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads Symfony Messenger's envelope, from either serializer, bare or in a transport's wrapper. */
final class SymfonyFormat implements FormatReader {
  static final String STAMP_HEADER = "X-Message-Stamp-";
  static final String REDELIVERY = "Symfony\\Component\\Messenger\\Stamp\\RedeliveryStamp";
  private static final String SERIALIZER = "Symfony\\Component\\Messenger\\Stamp\\SerializerStamp";

  private static final String DEDUPLICATE =
      "Symfony\\Component\\Messenger\\Stamp\\DeduplicateStamp";

  /** On SQS, holds the headers whose names are not valid there. */
  static final String SQS_HEADERS = "X-Symfony-Messenger";

  private static final String ID = "App\\IdStamp";

  /** The stamps that are read from every message, so the first pass finds them. */
  private static final Map<String, String> USUAL_HEADERS =
      Stream.of(SERIALIZER, REDELIVERY, DEDUPLICATE, ID)
          .collect(Collectors.toMap(stamp -> stamp, stamp -> STAMP_HEADER + stamp));

  private static final JsonSelection WRAPPER =
      JsonSelection.of(
          USUAL_HEADERS.values().stream().map(header -> List.of("headers", header)).toList(),
          "body",
          "headers.type");

  private final JsonSelection selection;

  SymfonyFormat(List<List<String>> paths) {
    selection = JsonSelection.of(paths);
  }

  @Override
  public Envelope open(Message message) {
    byte[] body = BodyDecoder.unpack(message.body());
    if (ByteArrays.startsWith(body, ByteArrays.start(body), "s:")) {
      body = PhpValue.read(body).bytes();
    }
    String type = Scalars.usable(message.header("type"));
    String sqsHeaders = message.header(SQS_HEADERS);
    EncodedValue headers =
        sqsHeaders == null ? EncodedValue.MISSING : json(sqsHeaders.getBytes(UTF_8));
    if (type == null && isJson(body)) {
      EncodedValue wrapper = JsonValue.read(body, WRAPPER);
      if (wrapper.get("headers").kind() != EncodedValue.Kind.MISSING) {
        headers = wrapper.get("headers");
        type = headers.get("type").text();
        body = BodyDecoder.unpack(wrapper.get("body").bytes());
      }
    }
    if (isJson(body)) {
      // Without its type Symfony cannot decode it either.
      Reason obstacle = type == null ? Reason.UNREADABLE : null;
      EncodedValue job = JsonValue.read(body, selection);
      return envelope(type, job, stampsIn(message, headers), headers, obstacle);
    }
    EncodedValue envelope = PhpValue.read(BodyDecoder.serialized(body));
    EncodedValue job = envelope.get("message");
    EncodedValue stamps = envelope.get("stamps");
    type = PhpValue.classOf(job);
    return envelope(
        type,
        job,
        name -> stamps.get(name).last(),
        headers,
        type == null ? Reason.UNREADABLE : null);
  }

  /** {@code stamps} gives the last stamp of a class. */
  private static Envelope envelope(
      @Nullable String type,
      EncodedValue job,
      EncodedValue stamps,
      EncodedValue headers,
      @Nullable Reason obstacle) {
    String id = stamps.get(SERIALIZER).get("context").get("turnout_id").text();
    boolean locked = stamps.get(DEDUPLICATE).kind() != EncodedValue.Kind.MISSING;
    Integer attempt = Scalars.count(stamps.get(REDELIVERY).get("retryCount").text(), 1);
    return new Envelope(
        type,
        id != null ? id : stamps.get(ID).get("messageId").text(),
        attempt != null ? attempt : 1,
        obstacle == null && locked ? Reason.UNIQUE : obstacle,
        List.of(job, EncodedValue.named("stamps", stamps)),
        headers);
  }

  private static EncodedValue stampsIn(Message message, EncodedValue headers) {
    return name -> {
      String usual = USUAL_HEADERS.get(name);
      String header = usual != null ? usual : STAMP_HEADER + name;
      String own = message.header(header);
      if (own != null) {
        return json(own.getBytes(UTF_8)).last();
      }
      EncodedValue wrapped = headers.get(header);
      return wrapped.kind() == EncodedValue.Kind.STRING
          ? json(wrapped.bytes()).last()
          : EncodedValue.MISSING;
    };
  }

  static EncodedValue json(byte[] bytes) {
    return JsonValue.read(bytes, JsonSelection.NOTHING);
  }

  static boolean isJson(byte[] body) {
    byte first = ByteArrays.at(body, ByteArrays.start(body));
    return first == '{' || first == '[';
  }
}
