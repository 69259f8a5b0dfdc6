package dev.turnout.testkit.frameworks;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One of the real applications in testkit/apps, with a folder of its own. Immutable. */
public final class FrameworkApp {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Debian's Python has Celery; another one may come first on the path. */
  private static final String PYTHON = "/usr/bin/python3";

  private final Path folder;
  private final List<String> producer;
  private final List<String> worker;
  private final Map<String, String> environment;

  private FrameworkApp(
      Path folder, List<String> producer, List<String> worker, Map<String, String> environment) {
    this.folder = folder;
    this.producer = producer;
    this.worker = worker;
    this.environment = environment;
  }

  /** Also makes the application's tables. */
  public static FrameworkApp laravel(TestDatabase database) {
    String artisan = file("laravel/artisan");
    FrameworkApp app =
        of(List.of("php", artisan), List.of("php", artisan, "queue:work")).withDatabase(database);
    app.run("demo:setup");
    return app;
  }

  public static FrameworkApp symfony(TestDatabase database) {
    String console = file("symfony/console");
    return of(List.of("php", console), List.of("php", console, "messenger:consume"))
        .withDatabase(database);
  }

  public static FrameworkApp celery() {
    return of(
            List.of(PYTHON, file("celery/tasks.py")),
            List.of(PYTHON, "-m", "celery", "-A", "tasks", "worker"))
        .with("PYTHONPATH", file("celery"))
        .with("PYTHONDONTWRITEBYTECODE", "1");
  }

  public static FrameworkApp sidekiq() {
    String jobs = file("sidekiq/jobs.rb");
    return of(List.of("ruby", jobs), List.of("sidekiq", "-r", jobs));
  }

  private static FrameworkApp of(List<String> producer, List<String> worker) {
    Path folder = Scratch.folder("app");
    return new FrameworkApp(folder, producer, worker, Map.of())
        .with("STATE_DIR", folder)
        .with("JOURNAL", folder.resolve("journal.jsonl"))
        .with("TURNOUT_OUTCOMES", folder.resolve("outcomes"));
  }

  private static String file(String name) {
    return Scratch.checkout().resolve("testkit/apps").resolve(name).toString();
  }

  /** Its working folder, and its {@code STATE_DIR}. */
  public Path folder() {
    return folder;
  }

  public FrameworkApp with(String variable, Object value) {
    Map<String, String> more = new HashMap<>(environment);
    more.put(variable, value.toString());
    return new FrameworkApp(folder, producer, worker, more);
  }

  private FrameworkApp withDatabase(TestDatabase database) {
    return with("DATABASE_URL", database.url().replace("sqlite:", "sqlite:///"));
  }

  /** Runs the application's console, which must succeed. */
  public Command run(String... arguments) {
    return Command.run(process(producer, arguments)).assertExit(0);
  }

  /** Runs a worker whose arguments make it stop by itself. */
  public Command work(String... arguments) {
    return Command.run(process(worker, arguments));
  }

  public Server startWorker(String... arguments) {
    return Server.start(process(worker, arguments), Scratch.folder("worker").resolve("log"));
  }

  /** Where the hook writes for a queue, or for one of Symfony's transports. */
  public Path outcomeFolder(String queue) {
    return Path.of(requireNonNull(environment.get("TURNOUT_OUTCOMES")), queue);
  }

  public List<JsonNode> outcomes(String queue) {
    File[] files = outcomeFolder(queue).toFile().listFiles();
    return Stream.ofNullable(files)
        .flatMap(Stream::of)
        .sorted()
        .flatMap(file -> lines(file.toPath()))
        .toList();
  }

  /** Each run of a PHP charge job, as the job itself noted it: order, queue and time. */
  public List<JsonNode> journal() {
    return lines(folder.resolve("journal.jsonl")).toList();
  }

  private static Stream<JsonNode> lines(Path file) {
    try {
      String text = Files.exists(file) ? Files.readString(file) : "";
      String whole = text.substring(0, text.lastIndexOf('\n') + 1);
      return JSON.readerFor(JsonNode.class).<JsonNode>readValues(whole).readAll().stream();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private ProcessBuilder process(List<String> command, String... arguments) {
    ProcessBuilder builder =
        new ProcessBuilder(Stream.concat(command.stream(), Stream.of(arguments)).toList());
    builder.environment().putAll(environment);
    return builder.directory(folder.toFile());
  }
}
