package dev.turnout.messages.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.turnout.messages.Format;
import dev.turnout.messages.Job;
import dev.turnout.messages.JobReader;
import dev.turnout.messages.Message;
import dev.turnout.messages.PayloadReader;
import dev.turnout.messages.PlainMessage;
import dev.turnout.messages.Readers;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What must hold for any bytes at all. Jazzer can drive it too, as its target class. */
public final class AnyBytes {
  private static final String[] PATHS = {
    "order.id", "orderId", "args.0", "data.order_id", "header:k"
  };
  private static final Map<Format, JobReader> READERS =
      Stream.of(Format.values())
          .collect(Collectors.toMap(format -> format, format -> Readers.reader(format, PATHS)));
  private static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxNumberLength(Integer.MAX_VALUE).build())
              .build());

  private AnyBytes() {}

  public static void fuzzerTestOneInput(byte[] body) throws IOException {
    byte[] before = body.clone();
    for (Format format : Format.values()) {
      check(format, new PlainMessage(body, Map.of(), Map.of()));
    }
    String text = new String(body, UTF_8);
    Map<String, String> headers =
        Map.of(
            "type", "T", "task", "t", SymfonyFormat.STAMP_HEADER + SymfonyFormat.REDELIVERY, text);
    check(Format.SYMFONY, new PlainMessage(body, headers, Map.of()));
    check(Format.CELERY, new PlainMessage(body, headers, Map.of()));
    Message inner = SymfonyWrapper.open(body);
    require(
        inner == null || SymfonyWrapper.open(SymfonyWrapper.around(inner)) != null,
        "a wrapper that cannot be opened");
    require(Arrays.equals(body, before), "reading changed the body");
  }

  private static void check(Format format, Message message) throws IOException {
    Job job = READERS.get(format).read(message);
    require(job.key() != null || job.obstacle() != null, "no key and no reason");

    Message replayed = FailedMessage.read(format, message.body(), message.headers()).message();
    require(
        job.key() == null || job.key().equals(READERS.get(format).read(replayed).key()),
        "a replay changed the key");

    byte[] json;
    try {
      json = new PayloadReader(format).read(message).json();
    } catch (IllegalArgumentException refused) {
      require(refused.getClass() == IllegalArgumentException.class, refused.toString());
      return;
    }
    // Half a surrogate pair in a name is good grammar, which Jackson refuses.
    String text = new String(json, UTF_8).replaceAll("\\\\u[dD]", "\\\\u0");
    try (JsonParser parser = JSON.createParser(text)) {
      parser.nextToken();
      parser.skipChildren();
    }
  }

  private static void require(boolean holds, String problem) {
    if (!holds) {
      throw new AssertionError(problem);
    }
  }
}
