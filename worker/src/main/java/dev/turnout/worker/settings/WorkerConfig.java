package dev.turnout.worker.settings;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.common.Backoff;
import dev.turnout.connections.Database;
import dev.turnout.connections.Keyring;
import dev.turnout.connections.Url;
import dev.turnout.messages.Format;
import dev.turnout.messages.JobLayout;
import dev.turnout.messages.Locator;
import dev.turnout.messages.Schemas;
import dev.turnout.schemas.SchemaRegistry;
import dev.turnout.worker.outcomes.OutcomeDestination;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A worker's settings, checked. The queue's setting decides the mode, so that no forgotten flag can
 * put a shadow on a live queue, where it would swallow jobs.
 *
 * @param route the route whose capture it uses; null for none
 * @param requireId whether a job that cannot be recognised when it comes again is refused
 */
public record WorkerConfig(
    Url broker,
    WorkerSpec spec,
    JobLayout layout,
    @Nullable Database database,
    @Nullable String route,
    String processedTable,
    Duration keepProcessed,
    boolean requireId,
    OutcomeDestination outcomes,
    @Nullable String version,
    Duration timeout,
    int attempts,
    Backoff backoff,
    Duration shutdown,
    Duration shadowLocks) {

  public static WorkerConfig read(WorkerSettings settings) {
    Url broker =
        settings
            .value("broker", Url::parse)
            .orElseThrow(() -> settings.wrong("broker", "is missing; give the route's broker URL"));
    Format format = settings.choice("format", Format.class).orElse(Format.JSON);
    Keyring keys = Keyring.read(settings, "capture_key").orElse(null);
    Database database =
        settings.database("database").map(named -> named.withKeys(keys)).orElse(null);
    String route = settings.text("route").orElse(null);
    if (route != null && database == null) {
      throw settings.wrong("route", "turns capture on, which needs a database (TURNOUT_DATABASE)");
    }
    WorkerSpec spec = spec(settings, format);
    return new WorkerConfig(
        broker,
        spec,
        new JobLayout(
                format,
                settings.value("key", WorkerConfig::locators).orElse(List.of()),
                Map.of(),
                settings.value("id", Locator::parse).orElse(null),
                settings.value("type", Locator::parse).orElse(null),
                schemas(settings, format))
            .ofTopic(spec.queue().name()),
        database,
        route,
        settings.text("processed_table").orElse("processed_messages"),
        keepProcessed(settings),
        settings.flag("require_id").orElse(true),
        OutcomeDestination.read(settings),
        settings.text("version").orElse(null),
        atLeast(settings, "timeout", 1, Duration.ofMinutes(1)),
        settings.integer("attempts", 1, 10_000).orElse(8),
        backoff(settings),
        atLeast(settings, "shutdown", 0, Duration.ofSeconds(20)),
        atLeast(settings, "shadow_locks", 100, Duration.ofSeconds(1)));
  }

  public boolean isShadow() {
    return spec.dlq() == null;
  }

  private static WorkerSpec spec(WorkerSettings settings, Format format) {
    Optional<String> live = settings.text("live_queue");
    Optional<String> shadow = settings.text("shadow_queue");
    if (live.isPresent() == shadow.isPresent()) {
      throw settings.wrong(
          "live_queue",
          (live.isPresent() ? "is set, and so is" : "is missing, and so is")
              + " shadow_queue (TURNOUT_SHADOW_QUEUE); set exactly one, which decides the mode");
    }
    Optional<String> dlq = settings.text("dlq");
    if (live.isPresent() && (dlq.isEmpty() || dlq.equals(live))) {
      throw settings.wrong("dlq", "must name another queue, for the jobs that fail for good");
    }
    int concurrency = settings.integer("concurrency", 1, 10_000).orElse(16);
    return new WorkerSpec(
        new QueueRef(
            live.or(() -> shadow).orElseThrow(),
            settings.text("group").orElse(null),
            settings.value("start", QueueRef::parseStart).orElse(null)),
        live.flatMap(queue -> dlq).map(QueueRef::named).orElse(null),
        format,
        concurrency,
        concurrency + settings.integer("max_waiting", 0, 50_000).orElse(1000),
        atLeast(settings, "lease", 3000, Duration.ofSeconds(30)));
  }

  /** Null without the setting. */
  public static @Nullable Schemas schemas(WorkerSettings settings, Format format) {
    if (settings.text(SchemaRegistry.SETTING).isEmpty()
        && !settings.isSection(SchemaRegistry.SETTING)) {
      return null;
    }
    try {
      return SchemaRegistry.read(settings, format);
    } catch (NoClassDefFoundError optional) {
      throw settings.wrong(
          SchemaRegistry.SETTING, "needs the dependency dev.turnout:turnout-schemas; add it");
    }
  }

  /** Parses comma-separated paths. Brackets are allowed, so a route's list can be pasted in. */
  private static List<Locator> locators(String text) {
    return Stream.of(text.replaceAll("^\\[|]$", "").split(",", -1))
        .map(path -> Locator.parse(path.strip()))
        .toList();
  }

  /** At least two days, because the database stamps the rows in its own time zone. */
  private static Duration keepProcessed(WorkerSettings settings) {
    Duration keep = settings.duration("keep_processed").orElse(Duration.ofDays(90));
    if (keep.toDays() < 2) {
      throw settings.wrong("keep_processed", "is too short; use at least 2d");
    }
    return keep;
  }

  /** With full jitter: a delay is anywhere from zero to its ceiling. */
  private static Backoff backoff(WorkerSettings settings) {
    Duration first = atLeast(settings, "backoff", 1, Duration.ofSeconds(1));
    Duration usual = Collections.max(List.of(first, Duration.ofMinutes(1)));
    return new Backoff(first, atLeast(settings, "max_backoff", first.toMillis(), usual), 1);
  }

  private static Duration atLeast(
      WorkerSettings settings, String name, long millis, Duration usual) {
    Duration value = settings.duration(name).orElse(usual);
    if (value.toMillis() < millis) {
      throw settings.wrong(name, "is too short; use at least " + millis + "ms");
    }
    return value;
  }
}
