package dev.turnout.bench.formats;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.turnout.bench.Harness;
import dev.turnout.bench.Harness.Contender;
import dev.turnout.bench.Medians;
import dev.turnout.bench.TrialFigures;
import dev.turnout.messages.Format;
import dev.turnout.messages.JobLayout;
import dev.turnout.messages.JobReader;
import dev.turnout.messages.Locator;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reading one message's key on one thread, beside PHP and Jackson. Every key read is checked. */
public final class Bench {
  private static final String TURNOUT = "Turnout";
  private static final String PHP = "PHP json_decode + unserialize";
  private static final String PHP_BARE = "PHP, building no job object";
  private static final JsonFactory JSON = new JsonFactory();

  /** Message N has the key N + 1, so the keys' sum is known. */
  private static final int MESSAGES = 500;

  private Bench() {}

  public static void main(String[] arguments) {
    Harness.run(
        arguments,
        harness -> {
          if (harness.wants("laravel")) {
            laravel(harness);
          }
          if (harness.wants("captured")) {
            FrameworkMessages.run(harness);
          }
          if (harness.wants("json-text")) {
            json(harness, "1 KiB JSON, mostly one string", 1000, "order_id", Bench::text);
          }
          if (harness.wants("json-lines")) {
            json(harness, "1 KiB JSON, 60 members", 400, "order_id", Bench::order);
          }
          if (harness.wants("json-deep")) {
            json(harness, "100 KiB JSON, key last", 4, "data.order.order_id", Bench::deep);
          }
        });
  }

  private static void laravel(Harness harness) throws Exception {
    TestDatabase database = TestDatabase.Kind.SQLITE.create();
    Stream<String> jobs = IntStream.rangeClosed(1, MESSAGES).mapToObj(order -> order + ":ok");
    FrameworkApp.laravel(database)
        .run(Stream.concat(Stream.of("demo:charge"), jobs).toArray(String[]::new));
    List<String> payloads = database.column("SELECT payload FROM jobs");
    Path file = Files.write(Scratch.folder("formats").resolve("payloads"), payloads);
    int rounds = harness.scaled(400);
    Medians medians =
        harness.measure(
            "Laravel job",
            turnout(Format.LARAVEL, "orderId", payloads, rounds),
            new Contender(PHP, () -> php(file, rounds, "classes")),
            new Contender(PHP_BARE, () -> php(file, rounds, "bare")));
    harness.atLeast(
        "Laravel key: Turnout / PHP", medians.ratio(TURNOUT, PHP, TrialFigures.RATE), 2);
  }

  private static void json(
      Harness harness, String title, int amount, String path, IntFunction<String> body)
      throws Exception {
    List<String> bodies = IntStream.rangeClosed(1, MESSAGES).mapToObj(body).toList();
    int rounds = harness.scaled(amount);
    harness.measure(
        title,
        turnout(Format.JSON, path, bodies, rounds),
        inJvm("Jackson, streaming to the end", bodies, rounds, Bench::jackson));
  }

  private static Contender turnout(Format format, String path, List<String> bodies, int rounds) {
    JobReader reader =
        new JobReader(new JobLayout(format, List.of(Locator.parse(path)), Map.of(), null, null));
    return inJvm(
        TURNOUT,
        bodies,
        rounds,
        message -> Long.parseLong(requireNonNull(reader.read(message).key())));
  }

  private static Contender inJvm(
      String name, List<String> bodies, int rounds, ToLongFunction<Message> key) {
    List<Message> messages = bodies.stream().<Message>map(PlainMessage::of).toList();
    // Compiles the code before anything is timed.
    sum(messages, 2 * rounds, key);
    return new Contender(
        name,
        () -> {
          long start = System.nanoTime();
          long sum = sum(messages, rounds, key);
          return reading(rounds, System.nanoTime() - start, sum);
        });
  }

  private static long sum(List<Message> messages, int rounds, ToLongFunction<Message> key) {
    long sum = 0;
    for (int round = 0; round < rounds; round++) {
      for (Message message : messages) {
        sum += key.applyAsLong(message);
      }
    }
    return sum;
  }

  private static TrialFigures php(Path payloads, int rounds, String mode) {
    String script = Scratch.checkout().resolve("bench/php/read-laravel.php").toString();
    String[] result =
        Command.run("php", script, payloads.toString(), Integer.toString(rounds * MESSAGES), mode)
            .assertExit(0)
            .out()
            .split(" ");
    return reading(rounds, Long.parseLong(result[0]), Long.parseLong(result[1]));
  }

  private static TrialFigures reading(long rounds, long nanos, long sum) {
    if (sum != rounds * MESSAGES * (MESSAGES + 1) / 2) {
      throw new IllegalStateException("The keys that were read are not those that were written");
    }
    return TrialFigures.rate(rounds * MESSAGES, Duration.ofNanos(nanos))
        .with("ns/msg", (double) nanos / (rounds * MESSAGES));
  }

  /** To the end, because only that notices a cut body or a repeated name. */
  private static long jackson(Message message) {
    long key = 0;
    try (JsonParser parser = JSON.createParser(message.body())) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token == JsonToken.FIELD_NAME && parser.currentName().equals("order_id")) {
          key = parser.nextLongValue(0);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return key;
  }

  private static String text(int key) {
    return start(key) + "\"note\":\"" + "Leave it at the door. ".repeat(43) + "\"}";
  }

  private static String order(int key) {
    return start(key) + lines(key, 11) + "}";
  }

  private static String deep(int key) {
    return "{\"data\":{\"order\":{" + lines(key, 1200) + ",\"order_id\":" + key + "}}}";
  }

  private static String start(int key) {
    return "{\"event\":\"order.paid\",\"at\":\"2027-01-01T10:00:00Z\",\"order_id\":" + key + ",";
  }

  private static String lines(int seed, int count) {
    SplittableRandom random = new SplittableRandom(seed);
    return IntStream.range(0, count)
        .mapToObj(
            line ->
                "{\"sku\":\"SKU-%s\",\"name\":\"Blue widget, large\",\"qty\":%s,\"price\":%s.95,\"gift\":%s}"
                    .formatted(
                        random.nextInt(100_000),
                        random.nextInt(1, 20),
                        random.nextInt(300),
                        random.nextBoolean()))
        .collect(Collectors.joining(",", "\"lines\":[", "]"));
  }
}
