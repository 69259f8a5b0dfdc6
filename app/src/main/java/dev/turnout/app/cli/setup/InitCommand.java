package dev.turnout.app.cli.setup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.app.CommandFailure;
import dev.turnout.app.cli.CommandFiles;
import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.ResultCommand;
import dev.turnout.app.cli.Terminal;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Url;
import dev.turnout.messages.Format;
import dev.turnout.messages.FormatGuess;
import dev.turnout.messages.Locator;
import dev.turnout.messages.MessageLimits;
import dev.turnout.messages.PlainMessage;
import dev.turnout.messages.Side;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "init",
    description = "Writes a first configuration, in shadow mode. Asks for what is not given.",
    footer = {
      "%nExamples:",
      "  turnout init",
      "  turnout init --broker amqp://127.0.0.1 --queue orders --sample message.json"
    })
public final class InitCommand extends ResultCommand {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)");
  private static final Pattern PASSWORD_VARIABLE =
      Pattern.compile(":\\$\\{\\w+}@|(?i:password)=\\$\\{\\w+}");
  private static final String KEY_NOTE = "messages with the same value stay on one side";

  @Option(
      names = "--broker",
      paramLabel = "URL",
      description = "The broker. In single quotes, $${NAME} is left for the environment.")
  private @Nullable String broker;

  @Option(
      names = {"--queue", "--source"},
      paramLabel = "NAME",
      description = "The queue that producers write to.")
  private @Nullable String queue;

  @Option(
      names = "--group",
      paramLabel = "NAME",
      description = "On Kafka: the old consumer's group.")
  private @Nullable String group;

  @Option(
      names = "--sample",
      paramLabel = "FILE",
      description = "One message's body, to suggest the format and key; - reads standard input.")
  private @Nullable Path sample;

  @Option(names = "--header", paramLabel = "N=V", description = "With --sample: a header.")
  private Map<String, String> headers = new LinkedHashMap<>();

  @Option(
      names = "--format",
      paramLabel = "F",
      description = "json, laravel, symfony, php, celery or sidekiq.")
  private @Nullable Format format;

  @Option(names = "--key", paramLabel = "PATH", description = "Where the key is, such as order.id.")
  private @Nullable String key;

  @Option(names = "--force", description = "Replace the file if it exists.")
  private boolean force;

  private final BufferedReader answers =
      new BufferedReader(new InputStreamReader(System.in, UTF_8));

  record Result(
      String file,
      String route,
      String format,
      String key,
      List<String> otherKeys,
      List<String> notes) {}

  @Override
  public Integer call() {
    if (!force && Files.exists(file())) {
      throw new ConfigException(
          file() + " exists; name another with -c, or replace it with --force.");
    }
    boolean asking = broker == null || queue == null;
    String url = required(broker, "--broker", "Broker URL, like amqp://user:password@host:5672");
    String source = required(queue, "--queue", "The queue that producers write to");
    // Starting anywhere but where this group stops would repeat or skip work.
    String oldGroup =
        StarterFile.needsGroup(url) ? required(group, "--group", "The old consumer's group") : null;
    if (oldGroup == null && group != null) {
      throw new ConfigException("--group is for Kafka; leave it out.");
    }
    if (asking && sample == null && key == null) {
      sample = ask("A file with one message's body (optional)").map(Path::of).orElse(null);
    }

    List<String> notes = new ArrayList<>();
    Optional<FormatGuess> guess =
        Optional.ofNullable(sample).flatMap(body -> guess(body, source, notes));
    List<String> keys = new ArrayList<>();
    StarterFile.brokersKey(url, source).ifPresent(keys::add);
    guess.ifPresent(
        found -> found.keys().stream().limit(6).map(Locator::toString).forEach(keys::add));
    String usual = keys.isEmpty() ? FormatGuess.subjectOf(source) + "_id" : keys.get(0);
    if (asking && key == null) {
      key = ask("The key that keeps related messages on one side [" + usual + "]").orElse(null);
    }
    boolean blind = key == null && keys.isEmpty();
    String chosen = requireNonNullElse(key, usual);
    keys.remove(chosen);
    if (blind) {
      notes.add("The key is a guess from the queue's name; try it with `turnout explain`.");
    }
    StarterFile starter =
        new StarterFile(
            url,
            source,
            oldGroup,
            requireNonNullElse(format, guess.map(FormatGuess::format).orElse(Format.JSON)),
            chosen,
            blind ? "a guess: name the field whose messages must stay on one side" : KEY_NOTE);
    write(starter, notes);
    print(starter, keys, notes);
    return ExitCode.OK;
  }

  private Optional<FormatGuess> guess(Path body, String source, List<String> notes) {
    byte[] bytes = CommandFiles.readBody(body);
    if (bytes.length > MessageLimits.BODY_BYTES) {
      throw new ConfigException(
          body
              + " is over 16 MiB, the most that is read for a key; give the body of one smaller message.");
    }
    Optional<FormatGuess> guess =
        FormatGuess.of(new PlainMessage(bytes, headers, Map.of()), source);
    if (guess.isEmpty() && key == null) {
      throw new ConfigException(
          body
              + " is in no format that Turnout reads; give one message's body as it was sent, or"
              + " route by a header with --key header:NAME.");
    }
    if (guess.isEmpty() || (format != null && format != guess.get().format())) {
      notes.add("The sample does not look like this format; try it with `turnout explain`.");
      return Optional.empty();
    }
    return guess;
  }

  /** Writes the file, but only after checking that it loads. */
  private void write(StarterFile starter, List<String> notes) {
    byte[] text = starter.text().getBytes(UTF_8);
    Map<String, String> environment = new HashMap<>(System.getenv());
    for (MatchResult variable : VARIABLE.matcher(starter.broker()).results().toList()) {
      if (environment.putIfAbsent(variable.group(1), "1") == null) {
        notes.add("Export " + variable.group(1) + " before the next command.");
      }
    }
    RouteConfig route;
    try {
      route =
          route(
              ConfigFile.load(file(), text, environment, ConfigFile.installedBrokers()),
              starter.route());
    } catch (ConfigException e) {
      throw new ConfigException(
          "Nothing was written: " + String.valueOf(e.getMessage()).replaceFirst("^.*?:\\d+: ", ""),
          e);
    }
    if (spellsOutASecret(starter.broker(), route.url())) {
      CommandFiles.writeConfiguration(file(), "");
      try {
        Files.setPosixFilePermissions(file(), PosixFilePermissions.fromString("rw-------"));
      } catch (IOException e) {
        throw new CommandFailure(
            file() + " cannot be made private; write the password as ${NAME}.", e);
      }
      notes.add(
          "Only you may read the file. Before sharing it, replace the password with ${NAME}.");
    }
    CommandFiles.writeConfiguration(file(), starter.text());
  }

  private static boolean spellsOutASecret(String written, Url url) {
    return !written.matches("\\$\\{\\w+}")
        && url.secretCount() > PASSWORD_VARIABLE.matcher(written).results().count();
  }

  private void print(StarterFile starter, List<String> otherKeys, List<String> notes) {
    String label = starter.format().name().toLowerCase(Locale.ROOT);
    if (isJson()) {
      printJson(
          new Result(file().toString(), starter.route(), label, starter.key(), otherKeys, notes));
      return;
    }
    out().println("Wrote " + file() + ": route " + starter.route() + ", in shadow mode.");
    Terminal.field(out(), "format", label);
    Terminal.field(
        out(),
        "key",
        starter.key() + (otherKeys.isEmpty() ? "" : " (or " + String.join(", ", otherKeys) + ")"));
    notes.forEach(out()::println);
    out()
        .printf(
            "%nNext:%n"
                + "  turnout check --create   tries the broker, and creates the queues%n"
                + "  turnout run              moves all of %s to %s: point the old consumer there,%n"
                + "                           and the new one at %s%n"
                + "  turnout compare          says how the two differ%n",
            Terminal.text(starter.queue()),
            Terminal.text(starter.queueOf(Side.LEGACY)),
            Terminal.text(starter.queueOf(Side.SHADOW)));
  }

  private String required(@Nullable String given, String option, String question) {
    String value = Optional.ofNullable(given).map(String::strip).or(() -> ask(question)).orElse("");
    if (value.isEmpty() || value.chars().anyMatch(Character::isISOControl)) {
      throw new ConfigException("Give " + option + ", on one line.");
    }
    return value;
  }

  private Optional<String> ask(String question) {
    err().print(question + ": ");
    err().flush();
    try {
      String answer = answers.readLine();
      if (answer == null) {
        err().println();
      }
      return Optional.ofNullable(answer).map(String::strip).filter(text -> !text.isEmpty());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
