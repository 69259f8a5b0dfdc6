package dev.turnout.bench.formats;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.turnout.bench.Harness;
import dev.turnout.bench.Harness.Contender;
import dev.turnout.bench.TrialFigures;
import dev.turnout.messages.Format;
import dev.turnout.messages.JobLayout;
import dev.turnout.messages.JobReader;
import dev.turnout.messages.Locator;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.Scratch;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** The other formats, on messages that the frameworks themselves produced. */
final class FrameworkMessages {
  private static final String FILE = "messages/src/test/resources/envelopes.jsonl";
  private static final ObjectMapper JSON = new ObjectMapper();

  private FrameworkMessages() {}

  static void run(Harness harness) throws Exception {
    int reads = harness.scaled(200_000);
    harness.measure(
        "Captured messages",
        of("symfony-amqp-php-protected", Format.SYMFONY, reads),
        of("symfony-amqp-json-multibyte", Format.SYMFONY, reads),
        of("symfony-redis-stream-php-multibyte", Format.SYMFONY, reads),
        of("symfony-amqp-php-retried", Format.SYMFONY, reads / 10),
        of("amqplib-php-", Format.PHP, reads),
        of("celery-", Format.CELERY, reads),
        of("sidekiq-", Format.SIDEKIQ, reads));
  }

  private static Contender of(String name, Format format, int reads) throws IOException {
    JsonNode line =
        JSON
            .readerFor(JsonNode.class)
            .<JsonNode>readValues(Scratch.checkout().resolve(FILE).toFile())
            .readAll()
            .stream()
            .filter(one -> one.get("name").asText().startsWith(name))
            .findFirst()
            .orElseThrow();
    Map<String, String> headers = new HashMap<>();
    line.get("headers").forEachEntry((header, value) -> headers.put(header, value.asText()));
    Message message = new PlainMessage(line.get("body_base64").binaryValue(), headers, Map.of());
    List<Locator> path = List.of(Locator.parse(line.at("/expect/key_field").asText()));
    JobReader reader = new JobReader(new JobLayout(format, path, Map.of(), null, null));
    String key = line.at("/expect/key").asText();
    Callable<TrialFigures> trial =
        () -> {
          long start = System.nanoTime();
          for (int i = 0; i < reads; i++) {
            if (!key.equals(reader.read(message).key())) {
              throw new IllegalStateException("The key of " + name + " was misread");
            }
          }
          return new TrialFigures()
              .with("ns/msg", (double) (System.nanoTime() - start) / reads)
              .with("bytes", (double) message.body().length);
        };
    return new Contender(line.get("name").asText(), trial);
  }
}
