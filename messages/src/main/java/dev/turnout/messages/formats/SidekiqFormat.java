package dev.turnout.messages.formats;

import dev.turnout.messages.Message;
import dev.turnout.messages.Reason;
import dev.turnout.messages.encoding.BodyDecoder;
import dev.turnout.messages.encoding.EncodedValue;
import dev.turnout.messages.encoding.JsonSelection;
import dev.turnout.messages.encoding.JsonValue;
import dev.turnout.messages.encoding.Scalars;
import java.util.ArrayList;
import java.util.List;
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
    // Active Job retries as a new Sidekiq job, in which the hook keeps the id and the count.
    Integer before = Scalars.count(job.get("turnout_attempts").text(), 0);
    return new Envelope(
        type,
        Scalars.either(job.get("turnout_id").text(), job.get("jid").text()),
        (attempt != null ? attempt : 1) + (before != null ? before : 0),
        type == null ? Reason.UNREADABLE : frameworkReason(job),
        roots,
        EncodedValue.MISSING);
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
