package dev.turnout.bench.compare;

import dev.turnout.bench.Orders;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockWriter;
import dev.turnout.store.blocks.Measure;
import dev.turnout.store.blocks.ReportedOutcome;
import dev.turnout.store.tables.SideReading;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Made-up evidence with the sizes of a Laravel application's: UUIDs, trace ids, class names. */
final class SyntheticEvidence {
  private static final List<String> TYPES =
      IntStream.range(0, 12).mapToObj(type -> "App\\Jobs\\OrderStep" + type).toList();
  private static final int FAILS_EVERY = 500;
  private static final byte[] NONE = {};

  private SyntheticEvidence() {}

  /** How many messages a route has had, over how long, and each one's key. */
  record Shape(int messages, Duration length, IntUnaryOperator key) {
    static Shape day(int messages) {
      return new Shape(messages, Duration.ofHours(23), number -> number / 3);
    }

    Shape skewed() {
      return new Shape(messages, length, Orders::skewedKey);
    }

    Shape over(Duration other) {
      return new Shape(messages, other, key);
    }
  }

  static RoutedMessage routed(int number, int key, Side side) {
    Job job =
        new Job(
            TYPES.get(number % TYPES.size()),
            id(number),
            1,
            Integer.toString(1_000_000 + key),
            null);
    return new RoutedMessage(job, side, Reason.BUCKET, null, null);
  }

  static int failures(int messages) {
    return (messages + FAILS_EVERY - 1) / FAILS_EVERY;
  }

  static void writeMonolog(Path file, int lines) throws IOException {
    long start = System.currentTimeMillis() - 10L * lines;
    try (Writer out = Files.newBufferedWriter(file)) {
      for (int number = 0; number < lines; number++) {
        out.append("{\"message\":\"job_outcome\",\"context\":{\"message_id\":\"")
            .append(id(number))
            .append("\",\"job_type\":\"App\\\\Jobs\\\\ChargeOrder\",\"attempt\":1,\"trace_id\":\"")
            .append(trace(number))
            .append("\",\"duration_ms\":" + number % 997 / 10.0)
            .append(",\"outcome\":\"success\",\"error_type\":null,\"queue\":\"orders.legacy\"},")
            .append(
                "\"level\":200,\"level_name\":\"INFO\",\"channel\":\"production\",\"datetime\":\"")
            .append(Instant.ofEpochMilli(start + 10L * number) + "\",\"extra\":{}}\n");
      }
    }
  }

  /** Empty queues, read as often as a router stores an unchanged reading. */
  static void writeReadings(Store store, String route, Duration length) {
    Instant now = Instant.now();
    List<SideReading> readings = new ArrayList<>();
    for (Instant at = now.minus(length); at.isBefore(now); at = at.plusSeconds(10)) {
      for (Side side : List.of(Side.LEGACY, Side.SHADOW)) {
        readings.add(new SideReading(side, SideReading.Subject.QUEUE, at, 0L, null, null, null));
      }
    }
    store.readings().add(route, readings);
  }

  static void writeMirrored(Store store, String route, Shape shape) {
    int messages = shape.messages();
    long length = shape.length().toMillis();
    long start = System.currentTimeMillis() - length - 1000;
    BlockWriter blocks = new BlockWriter();
    for (int number = 0; number < messages; number++) {
      long time = start + length * number / messages;
      Job job = routed(number, shape.key().applyAsInt(number), Side.LEGACY).job();
      String trace = trace(number);
      for (Side side : List.of(Side.LEGACY, Side.SHADOW)) {
        blocks.message(
            BlockEntry.Kind.ROUTED, time, new RoutedMessage(job, side, Reason.BUCKET, null, null));
        boolean failed = side == Side.SHADOW && number % FAILS_EVERY == 0;
        float[] measures = new float[Measure.ALL.size()];
        Arrays.fill(measures, Float.NaN);
        measures[0] = number % 997 / 10f;
        blocks.outcome(
            side,
            new ReportedOutcome(
                failed ? AttemptResult.FAILED : AttemptResult.SUCCESS,
                time + 200,
                true,
                number,
                job.id(),
                job.type(),
                1,
                null,
                trace,
                failed ? "Timeout" : null,
                measures,
                NONE,
                NONE,
                null,
                new byte[0]));
      }
      if (blocks.sizeBytes() > 32 << 20 || number == messages - 1) {
        store.evidence().append(route, blocks.drain(), List.of());
      }
    }
  }

  private static String id(int number) {
    return new UUID(number * 0x9E3779B97F4A7C15L, number).toString();
  }

  private static String trace(int number) {
    return HexFormat.of().toHexDigits(number * 0xC2B2AE3D27D4EB4FL).repeat(2);
  }
}
