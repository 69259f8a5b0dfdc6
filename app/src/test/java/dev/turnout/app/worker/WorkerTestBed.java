package dev.turnout.app.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.messages.PlainMessage;
import dev.turnout.messages.Side;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Waits;
import dev.turnout.worker.Handler;
import dev.turnout.worker.Outcome;
import dev.turnout.worker.RunningWorker;
import dev.turnout.worker.Worker;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** Fresh queues on a real broker, the workers that read the first, and what those have reported. */
public final class WorkerTestBed implements AutoCloseable {
  /** A sample's body. */
  public record Order(String id, long orderId) {
    public int number() {
      return Integer.parseInt(id.substring(2));
    }
  }

  public final String queue;
  public final String dlq;
  public final Queue<Outcome> outcomes = new ConcurrentLinkedQueue<>();
  public final MeterRegistry meters = new SimpleMeterRegistry();
  private final BrokerFixture fixture;
  private final TestRoute route;
  private final Topology topology;
  private final Broker broker;
  private final Map<String, String> variables = new HashMap<>();
  private final List<RunningWorker> workers = new ArrayList<>();
  private final List<Server> processes = new ArrayList<>();

  public WorkerTestBed(BrokerFixture fixture) {
    this.fixture = fixture;
    route = new TestRoute(fixture);
    queue = route.candidate;
    dlq = route.candidateDlq;
    RouteConfig config = ConfigFile.load(route.configure(0, 0).file()).routes().get(TestRoute.NAME);
    topology = config.topology();
    broker = config.broker().open();
    addYaml("", fixture.routeYaml());
    addYaml("", "{" + fixture.queueYaml(queue, true) + "}");
    set("live_queue", variables.remove("TURNOUT_QUEUE")).set("dlq", dlq).set("lease", "3s");
    set("backoff", "50ms").set("outcomes", route.turnout.folder().resolve("outcomes"));
  }

  private void addYaml(String prefix, Object yaml) {
    Object parsed =
        yaml instanceof String text
            ? new Load(LoadSettings.builder().build()).loadFromString(text)
            : yaml;
    ((Map<?, ?>) parsed)
        .forEach(
            (name, value) -> {
              if (value instanceof Map) {
                addYaml(prefix + name + "_", value);
              } else {
                set(prefix + name, value);
              }
            });
  }

  /** For the workers that start from now on. An empty value removes the setting. */
  public WorkerTestBed set(String setting, Object value) {
    variables.put(
        "TURNOUT_" + setting.toUpperCase(Locale.ROOT).replace('.', '_'), value.toString());
    return this;
  }

  public RunningWorker start(Handler<Order> handler) {
    RunningWorker worker =
        Worker.named("orders")
            .environment(variables)
            .metrics(meters)
            .onOutcome(outcomes::add)
            .handle("order.paid", Order.class, handler)
            .start();
    workers.add(worker);
    return worker;
  }

  /** Runs a class's {@code main} in a JVM of its own, with the settings as variables. */
  public Server launch(Class<?> main, String... arguments) {
    List<String> command = new ArrayList<>(Server.javaOnThisClassPath());
    command.addAll(List.of("-Xmx128m", main.getName()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().putAll(variables);
    Server process = Server.start(builder, Scratch.folder("worker").resolve("log"));
    processes.add(process);
    return process;
  }

  /** Publishes the numbers from one up to another, each with the key that the function gives. */
  public List<TestMessage> publish(int from, int to, IntFunction<Object> key) {
    List<TestMessage> samples =
        IntStream.range(from, to)
            .mapToObj(n -> new TestMessage(n, key.apply(n).toString()))
            .toList();
    fixture.publish(queue, samples);
    return samples;
  }

  /** Points the workers that start from now on at the route's shadow queue, and gives its name. */
  public String readTheShadowsQueue() {
    addYaml("", "{" + fixture.queueYaml(route.shadow, true) + "}");
    return variables.remove("TURNOUT_QUEUE");
  }

  /** Sends the shadow a copy, as the router does. */
  public void mirror(TestMessage sample) {
    try (Sink sink = broker.sink(topology.shadow())) {
      assertThat(sink.send(List.of(PlainMessage.of(sample.body()))).join())
          .hasOnlyElementsOfType(SendResult.Confirmed.class);
    }
  }

  /** One message's attempts, such as {@code 1 RETRY}. */
  public List<String> attemptsAt(int number) {
    return outcomes.stream()
        .filter(one -> ("m-" + number).equals(one.messageId()))
        .map(one -> one.attempt() + " " + one.result())
        .toList();
  }

  public void awaitResults(Outcome.Result result, int messages) {
    Waits.forThat(messages + " messages have ended as " + result)
        .untilAsserted(
            () ->
                assertThat(
                        outcomes.stream()
                            .filter(one -> one.result() == result)
                            .map(Outcome::messageId)
                            .distinct()
                            .count())
                    .isEqualTo(messages));
  }

  public void awaitEmpty() {
    Waits.forThat("the queue is empty")
        .ignoreException(BrokerException.class)
        .until(broker.drained(topology.candidate())::getAsBoolean);
  }

  /** Stops the workers, after which nothing may be left or come back. */
  public void finish() {
    awaitEmpty();
    workers.forEach(RunningWorker::close);
    workers.forEach(RunningWorker::await);
    awaitEmpty();
  }

  /** As {@code turnout dlq} reads them. */
  public List<DeadLetter> deadLetters() {
    try (DeadLetterReader box = broker.openDeadLetters(topology.dlqs().get(Side.CANDIDATE))) {
      return Stream.generate(box::next)
          .takeWhile(some -> !some.isEmpty())
          .flatMap(List::stream)
          .toList();
    }
  }

  /** Runs {@code turnout} on a route whose candidate is this queue. */
  public Command command(String... arguments) {
    return route.turnout.command(arguments);
  }

  public double gauge(String name) {
    return meters.get("turnout.worker." + name).gauge().value();
  }

  @Override
  public void close() {
    processes.forEach(Server::kill);
    workers.forEach(RunningWorker::close);
    broker.close();
    route.close();
  }
}
