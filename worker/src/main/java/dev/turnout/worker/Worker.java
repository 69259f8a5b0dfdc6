package dev.turnout.worker;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.IntakeType;
import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Url;
import dev.turnout.worker.payload.PayloadBinder;
import dev.turnout.worker.settings.WorkerConfig;
import dev.turnout.worker.settings.WorkerSettings;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.OpenTelemetry;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Describes a consumer of one queue, and starts it. Settings come from {@link #set} and from {@code
 * TURNOUT_} variables; {@code docs/worker.md} lists them.
 */
public final class Worker {
  /** The logger that reports each failed attempt, with its exception's message. */
  public static final String ATTEMPTS_LOGGER = "dev.turnout.worker.attempts";

  private final String name;
  private final Map<String, String> settings = new LinkedHashMap<>();
  private final Map<String, RegisteredHandler<?>> handlers = new HashMap<>();
  private Map<String, String> environment = System.getenv();
  private MeterRegistry meters = Metrics.globalRegistry;
  private @Nullable OpenTelemetry traces;
  private @Nullable HttpClient client;
  private Consumer<Outcome> listener = outcome -> {};

  private Worker(String name) {
    this.name = name;
  }

  /**
   * @param name what this consumer does, such as {@code invoices}. A job takes effect once for each
   *     name, so give the PHP consumer that it replaces the same one, and never change it
   */
  public static Worker named(String name) {
    if (!name.matches("[\\w.-]{1,64}")) {
      throw new ConfigException("A worker's name is up to 64 letters, digits, '.', '_' and '-'.");
    }
    return new Worker(name);
  }

  /** A setting, written as in its variable: {@code set("timeout", "30s")}. A variable wins. */
  public Worker set(String setting, String value) {
    settings.put(setting, value);
    return this;
  }

  public Worker set(String setting, int value) {
    return set(setting, Integer.toString(value));
  }

  /** Reads these in place of the process's variables, as for a second worker in one JVM. */
  public Worker environment(Map<String, String> variables) {
    environment = Map.copyOf(variables);
    return this;
  }

  /**
   * @param jobType as {@code turnout explain} shows it, or {@code *} for all that have no handler
   */
  public <T> Worker handle(String jobType, Class<T> payload, Handler<T> handler) {
    return register(jobType, new RegisteredHandler<>(new PayloadBinder<>(payload), handler, null));
  }

  /** The same, with a timeout of its own. */
  public <T> Worker handle(String jobType, Class<T> payload, Duration timeout, Handler<T> handler) {
    if (timeout.toMillis() <= 0) {
      throw new ConfigException("The timeout of " + jobType + " must be at least 1 ms.");
    }
    return register(
        jobType, new RegisteredHandler<>(new PayloadBinder<>(payload), handler, timeout));
  }

  private Worker register(String jobType, RegisteredHandler<?> registration) {
    if (handlers.putIfAbsent(jobType, registration) != null) {
      throw new ConfigException(jobType + " has two handlers; keep one.");
    }
    return this;
  }

  /** In place of Micrometer's global registry. */
  public Worker metrics(MeterRegistry registry) {
    meters = registry;
    return this;
  }

  /** The client behind {@link JobContext#http}, in place of one that follows redirects. */
  public Worker httpClient(HttpClient real) {
    client = real;
    return this;
  }

  /** In place of the global OpenTelemetry. */
  public Worker tracing(OpenTelemetry openTelemetry) {
    traces = openTelemetry;
    return this;
  }

  /** Also tells the listener of each attempt, on any thread, before its job is settled. */
  public Worker onOutcome(Consumer<Outcome> more) {
    listener = listener.andThen(more);
    return this;
  }

  /**
   * Starts consuming in the background. A broker that is down is waited for.
   *
   * @throws ConfigException when a setting is wrong, or the database cannot be used
   */
  public RunningWorker start() {
    if (handlers.isEmpty()) {
      throw new ConfigException("The worker has no handler, and would dead-letter every job.");
    }
    WorkerSettings given = WorkerSettings.of(settings, environment);
    WorkerConfig config = WorkerConfig.read(given);
    Intake intake =
        intakeType(config.broker(), given).intake(config.broker(), config.spec(), given);
    given.rejectUnknown();
    Duration longestJob =
        handlers.values().stream()
            .map(handler -> requireNonNullElse(handler.timeout(), config.timeout()))
            .max(Comparator.naturalOrder())
            .orElseThrow();
    WorkerTelemetry telemetry =
        new WorkerTelemetry(config, meters, traces == null ? globalTraces() : traces, listener);
    JobDatabase database =
        config.database() == null
            ? null
            : new JobDatabase(config.database(), name, config, longestJob);
    JobRunner runner =
        new JobRunner(name, config, Map.copyOf(handlers), database, telemetry, httpClient());
    return new RunningWorker(config, intake, runner, telemetry);
  }

  private static OpenTelemetry globalTraces() {
    try {
      return GlobalOpenTelemetry.getOrNoop();
    } catch (NoSuchMethodError e) {
      // Spring Boot 3 manages a version of OpenTelemetry that has only this call.
      return GlobalOpenTelemetry.get();
    }
  }

  private Supplier<HttpClient> httpClient() {
    HttpClient given = client;
    return () -> given == null ? DefaultClient.INSTANCE : given;
  }

  /** Made on first use, since it loads TLS and starts a thread. */
  private static final class DefaultClient {
    static final HttpClient INSTANCE =
        HttpClient.newBuilder()
            .followRedirects(HttpClient.Redirect.NORMAL)
            .connectTimeout(Duration.ofSeconds(10))
            .build();
  }

  /** Consumes until the JVM is told to stop, as by SIGTERM. For a {@code main} method. */
  public void run() {
    RunningWorker running = start();
    Runtime.getRuntime().addShutdownHook(new Thread(running::close, "turnout-shutdown"));
    running.await();
  }

  private static IntakeType intakeType(Url url, WorkerSettings settings) {
    for (IntakeType type : ServiceLoader.load(IntakeType.class)) {
      if (type.schemes().contains(url.scheme())) {
        return type;
      }
    }
    throw settings.wrong(
        "broker",
        "starts with %s, which no module on the class path reads; add its turnout-broker artifact"
            .formatted(url.scheme()));
  }
}
