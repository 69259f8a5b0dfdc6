package dev.turnout.app.cli.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.app.cli.CommandFiles;
import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.ResultCommand;
import dev.turnout.app.cli.Terminal;
import dev.turnout.brokers.BrokerException;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.connections.ConfigException;
import dev.turnout.messages.Job;
import dev.turnout.messages.JobReader;
import dev.turnout.messages.Message;
import dev.turnout.messages.MessageLimits;
import dev.turnout.messages.PlainMessage;
import dev.turnout.messages.Reason;
import dev.turnout.messages.SchemaFrame;
import dev.turnout.messages.SchemaUnavailableException;
import dev.turnout.messages.Side;
import dev.turnout.router.Buckets;
import dev.turnout.router.SideChoice;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    description = "Says where a message would go, and why. Needs no broker.",
    footer = {
      "%nExamples:",
      "  turnout explain orders --key 1001",
      "  turnout explain orders --body message.json --header tenant=7"
    })
public final class ExplainCommand extends ResultCommand {

  @Parameters(paramLabel = "ROUTE")
  private String name = "";

  @Option(names = "--key", paramLabel = "K", description = "A key, instead of a whole message.")
  private @Nullable String key;

  @Option(names = "--type", paramLabel = "T", description = "With --key: the job type.")
  private @Nullable String type;

  @Option(
      names = "--body",
      paramLabel = "FILE",
      description = "The message's body; - reads standard input.")
  private @Nullable Path body;

  @Option(names = "--header", paramLabel = "N=V", description = "With --body: a header.")
  private Map<String, String> headers = new LinkedHashMap<>();

  @Option(
      names = "--property",
      paramLabel = "N=V",
      description = "With --body: a broker property, such as message_id, type or kafka_key.")
  private Map<String, String> properties = new LinkedHashMap<>();

  @Option(
      names = "--record-key",
      paramLabel = "FILE",
      description = "With --body: the bytes of a Kafka record's key.")
  private @Nullable Path recordKey;

  /** A message with a record key that need not be text. */
  private record KeyedMessage(Message rest, byte[] recordKey) implements Message {
    @Override
    public byte[] body() {
      return rest.body();
    }

    @Override
    public Map<String, String> headers() {
      return rest.headers();
    }

    @Override
    public @Nullable String property(String name) {
      return name.equals(RECORD_KEY) ? new String(recordKey, UTF_8) : rest.property(name);
    }

    @Override
    public byte[] metadata() {
      return rest.metadata();
    }
  }

  record Result(
      @Nullable String jobType,
      @Nullable String messageId,
      @Nullable Integer attempt,
      @Nullable String key,
      @Nullable Integer bucket,
      String side,
      boolean mirrored,
      String reason,
      String explanation) {}

  @Override
  public Integer call() {
    boolean byKey =
        key != null
            && !key.isEmpty()
            && body == null
            && recordKey == null
            && headers.isEmpty()
            && properties.isEmpty();
    if (!byKey && (body == null || key != null || type != null)) {
      throw new ConfigException(
          "Give either --key K [--type T], or --body FILE with any --header and --property.");
    }
    RouteConfig route = route(config(), name);
    Result result = body == null ? ofKey(route.split()) : ofBody(route, body);
    print(result, () -> words(result));
    return ExitCode.OK;
  }

  private void words(Result result) {
    String copy = result.mirrored() ? ", and a copy to the shadow" : "";
    out().println(result.side() + copy + ": " + result.explanation());
    Terminal.field(out(), "job type", result.jobType());
    Terminal.field(out(), "message id", result.messageId());
    Terminal.field(out(), "attempt", result.attempt());
    Terminal.field(out(), "key", result.key());
    Terminal.field(out(), "bucket", result.bucket());
  }

  /** With no type given, the answer is for a job type that may leave legacy. */
  private Result ofKey(Split split) {
    Split applied =
        type != null
            ? split
            : new Split(
                split.share(), split.mirror(), split.salt(), null, Map.of(), Set.of(), Set.of());
    return explain(new Job(type, null, null, key, null), PlainMessage.of(""), applied, "");
  }

  private Result ofBody(RouteConfig route, Path file) {
    Message given = new PlainMessage(CommandFiles.readBody(file), headers, properties);
    Message message =
        route
            .broker()
            .asDelivered(
                recordKey == null
                    ? given
                    : new KeyedMessage(given, CommandFiles.readBody(recordKey)));
    JobReader reader = new JobReader(route.layout());
    Job job;
    try {
      job = SchemaUnavailableException.awaiting(() -> reader.readNow(message));
    } catch (SchemaUnavailableException e) {
      throw new BrokerException(String.valueOf(e.getMessage()), e);
    }
    return explain(
        job, message, route.split(), SchemaFrame.hint(message, route.layout().schemas()));
  }

  private static Result explain(Job job, Message message, Split split, String ifUnreadable) {
    SideChoice choice = SideChoice.of(job, message, split);
    Integer bucket = job.key() == null ? null : Buckets.of(split.salt(), job.key());
    String why = choice.reason().explanation();
    if (choice.reason() == Reason.BUCKET) {
      Percent share = SideChoice.shareOf(job, split);
      why =
          "bucket %d is %s %d (share %s)"
              .formatted(
                  bucket,
                  choice.side() == Side.CANDIDATE ? "below" : "not below",
                  share.buckets(),
                  share);
      if (choice.side() == Side.CANDIDATE && choice.mirrored()) {
        why += "; the candidate's messages are mirrored only while the share in force is 100";
      }
    } else if (choice.reason().needsFramework()) {
      why += "; list its type in `unpin` once the new consumer does that too";
    } else if (choice.reason() == Reason.UNREADABLE) {
      why += ifUnreadable;
    }
    if (!message.copyable()) {
      why +=
          message.body().length > MessageLimits.BODY_BYTES
              ? "; it is not fetched, so it is never mirrored"
              : "; it points to a payload that only one consumer can have, so it is never mirrored";
    }
    return new Result(
        job.type(),
        job.id(),
        job.attempt(),
        job.key(),
        bucket,
        choice.side().label(),
        choice.mirrored(),
        choice.reason().label(),
        why);
  }
}
