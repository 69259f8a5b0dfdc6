package dev.turnout.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.messages.Message;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Waits;
import dev.turnout.worker.payload.PayloadBinder;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** A worker on a queue in memory, for what does not depend on the broker. */
public final class InMemoryWorker implements Intake, AutoCloseable {
  public record Letter(
      byte[] body,
      Map<String, String> headers,
      Map<String, String> properties,
      int attempt,
      int crashes)
      implements Message, Claim {
    public Letter(byte[] body, Map<String, String> headers, Map<String, String> properties) {
      this(body, headers, properties, 1, 0);
    }

    @Override
    public byte[] metadata() {
      return new byte[0];
    }

    /** A record key with no body stands for a tombstone. */
    @Override
    public String impliedKey() {
      return body.length == 0 ? property(RECORD_KEY) : null;
    }

    @Override
    public Message message() {
      return this;
    }

    @Override
    public boolean isLost() {
      return false;
    }
  }

  final Path folder = Scratch.folder("outcomes");
  final Map<String, String> variables = new HashMap<>();
  public final Queue<Outcome> outcomes = new ConcurrentLinkedQueue<>();
  public final Queue<FailureMarks> buried = new ConcurrentLinkedQueue<>();
  public volatile String shadowMark;
  volatile boolean takesUnrunBack;
  final Queue<Settlement.Retry> givenBack = new ConcurrentLinkedQueue<>();
  private final BlockingQueue<Claim> queue = new LinkedBlockingQueue<>();
  private final AtomicInteger unsettled = new AtomicInteger();

  public InMemoryWorker() {
    String name = UUID.randomUUID().toString();
    MemoryBroker.INTAKES.put(name, this);
    set("broker", "memory://" + name).set("live_queue", "orders").set("dlq", "orders.dlq");
    set("outcomes", folder).set("backoff", "1ms").set("attempts", 1);
  }

  public InMemoryWorker set(String setting, Object value) {
    variables.put("TURNOUT_" + setting.toUpperCase(Locale.ROOT), value.toString());
    return this;
  }

  public InMemoryWorker shadow() {
    return set("live_queue", "").set("shadow_queue", "orders");
  }

  /** Adds a message, with single quotes for double ones. */
  public InMemoryWorker add(String json) {
    return add(json.replace('\'', '"'), Map.of());
  }

  InMemoryWorker add(String body, Map<String, String> headers) {
    unsettled.incrementAndGet();
    queue.add(new Letter(body.getBytes(UTF_8), headers, Map.of()));
    return this;
  }

  InMemoryWorker addTombstone(byte[] key, Map<String, String> headers) {
    unsettled.incrementAndGet();
    queue.add(new Letter(new byte[0], headers, Map.of(Message.RECORD_KEY, new String(key, UTF_8))));
    return this;
  }

  /** Adds a message that earlier workers have left unfinished. */
  InMemoryWorker addAgain(String json, int delivery, int crashes) {
    unsettled.incrementAndGet();
    queue.add(
        new Letter(json.replace('\'', '"').getBytes(UTF_8), Map.of(), Map.of(), delivery, crashes));
    return this;
  }

  public Worker worker() {
    return Worker.named("shop").environment(variables).onOutcome(outcomes::add);
  }

  /** Works until every message is settled. */
  public InMemoryWorker run(Worker worker) {
    try (RunningWorker running = worker.start()) {
      Waits.forThat("all are settled").until(() -> unsettled.get() == 0);
    }
    return this;
  }

  <T> InMemoryWorker run(Class<T> payload, Handler<T> handler) {
    return run(worker().handle("*", payload, handler));
  }

  public InMemoryWorker run(Handler<JsonNode> handler) {
    return run(JsonNode.class, handler);
  }

  /** Each attempt's error type, or else "success" or "duplicate". */
  public List<String> endings() {
    return outcomes.stream()
        .map(
            one ->
                one.errorType() != null
                    ? one.errorType()
                    : one.duplicate() ? "duplicate" : "success")
        .toList();
  }

  public List<JsonNode> lines() throws IOException {
    List<JsonNode> lines = new ArrayList<>();
    for (File file : folder.resolve("orders").toFile().listFiles()) {
      lines.addAll(
          PayloadBinder.JSON.readerFor(JsonNode.class).<JsonNode>readValues(file).readAll());
    }
    return lines;
  }

  @Override
  public void open() {}

  @Override
  public List<Claim> take(int most, Duration wait) {
    List<Claim> claims = new ArrayList<>();
    if (queue.drainTo(claims, most) == 0) {
      LockSupport.parkNanos(wait.toNanos());
    }
    return claims;
  }

  @Override
  public String shadowMark(List<Claim> taken) {
    return shadowMark;
  }

  @Override
  public void keepAlive() {}

  @Override
  public boolean supportsDelayedRetry() {
    return false;
  }

  @Override
  public boolean supportsUnrunRetry() {
    return takesUnrunBack;
  }

  @Override
  public List<Settlement> settle(List<Settlement> settlements) {
    for (Settlement settlement : settlements) {
      if (settlement instanceof Settlement.Bury bury) {
        buried.add(bury.marks());
      } else if (settlement instanceof Settlement.Retry retry) {
        givenBack.add(retry);
      }
      unsettled.decrementAndGet();
    }
    return List.of();
  }

  @Override
  public void close() {}
}
