package dev.turnout.messages.formats;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.messages.Message;
import dev.turnout.messages.Reason;
import dev.turnout.messages.encoding.BodyDecoder;
import dev.turnout.messages.encoding.EncodedValue;
import dev.turnout.messages.encoding.JsonSelection;
import dev.turnout.messages.encoding.JsonTrees;
import dev.turnout.messages.encoding.JsonValue;
import dev.turnout.messages.encoding.Scalars;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads Sidekiq's job hash, including one that wraps an Active Job. */
final class SidekiqFormat implements FormatReader {
  private static final JsonSelection FIELDS =
      JsonSelection.of(
          List.of(),
          "class",
          "wrapped",
          "jid",
          "turnout_id",
          "retry_count",
          "turnout_attempts",
          "args.0.arguments",
          "args.0.job_id",
          "args.0.executions",
          "args.0.exception_executions",
          "bid",
          "unique_for",
          "lock",
          "encrypt");

  @Override
  public Envelope open(Message message) {
    EncodedValue job = JsonValue.read(BodyDecoder.unpack(message.body()), FIELDS);
    String wrapped = job.get("wrapped").text();
    String type = Scalars.either(wrapped, job.get("class").text());
    List<EncodedValue> roots = new ArrayList<>();
    EncodedValue args = job.get("args");
    PositionalArguments.addTo(roots, wrapped == null ? args : args.get("0").get("arguments"));
    roots.add(EncodedValue.named("payload", job));
    // retry_count is absent on the first attempt and 0 on the second.
    Integer attempt = Scalars.count(job.get("retry_count").text(), 2);
    Origin origin = originOf(job, wrapped == null ? EncodedValue.MISSING : args.get("0"));
    return new Envelope(
        type,
        origin.id(),
        (attempt != null ? attempt : 1) + origin.earlierAttempts(),
        type == null ? Reason.UNREADABLE : frameworkReason(job),
        roots,
        EncodedValue.MISSING);
  }

  private record Origin(@Nullable String id, int earlierAttempts) {}

  /**
   * Active Job retries as a new Sidekiq job with the same {@code job_id}. A job that succeeded and
   * enqueued itself again keeps that id too, and must not be skipped as done.
   */
  private static Origin originOf(EncodedValue job, EncodedValue active) {
    String marked = job.get("turnout_id").text();
    if (marked != null) {
      return new Origin(marked, count(job.get("turnout_attempts")));
    }
    String id = active.get("job_id").text();
    int runs = count(active.get("executions"));
    return id != null && (runs == 0 || failures(active.get("exception_executions")) >= runs)
        ? new Origin(id, runs)
        : new Origin(job.get("jid").text(), 0);
  }

  private static int failures(EncodedValue byError) {
    int sum = 0;
    for (JsonNode count : JsonTrees.read(byError.toJson())) {
      sum += count.asInt();
    }
    return sum;
  }

  private static int count(EncodedValue value) {
    return Objects.requireNonNullElse(Scalars.count(value.text(), 0), 0);
  }

  /** Why only Sidekiq Pro, Enterprise or sidekiq-unique-jobs can run this job; otherwise null. */
  private static @Nullable Reason frameworkReason(EncodedValue job) {
    if (job.get("bid").isSet()) {
      return Reason.BATCHED;
    }
    if (job.get("unique_for").isSet() || job.get("lock").isSet()) {
      return Reason.UNIQUE;
    }
    return job.get("encrypt").isSet() ? Reason.ENCRYPTED : null;
  }
}
