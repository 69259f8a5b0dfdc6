package dev.turnout.messages;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads Sidekiq's job hash, including one that wraps an Active Job. */
final class SidekiqFormat implements FormatReader {
  private static final Selection FIELDS =
      Selection.of(
          List.of(),
          "class",
          "wrapped",
          "jid",
          "retry_count",
          "args.0.arguments",
          "bid",
          "unique_for",
          "lock",
          "encrypt");

  @Override
  public Envelope open(Message message) {
    Value job = JsonValue.read(Bodies.unpack(message.body()), FIELDS);
    String wrapped = job.get("wrapped").text();
    String type = Scalars.either(wrapped, job.get("class").text());
    List<Value> roots = new ArrayList<>();
    Value args = job.get("args");
    Arguments.addTo(roots, wrapped == null ? args : args.get("0").get("arguments"));
    roots.add(Value.named("payload", job));
    // retry_count is absent on the first attempt and 0 on the second.
    Integer attempt = Scalars.count(job.get("retry_count").text(), 2);
    return new Envelope(
        type,
        job.get("jid").text(),
        attempt != null ? attempt : 1,
        type == null ? Reason.UNREADABLE : duty(job),
        roots,
        Value.MISSING);
  }

  /** Why only Sidekiq Pro, Enterprise or sidekiq-unique-jobs can run this job; otherwise null. */
  private static @Nullable Reason duty(Value job) {
    if (job.get("bid").isSet()) {
      return Reason.BATCHED;
    }
    if (job.get("unique_for").isSet() || job.get("lock").isSet()) {
      return Reason.UNIQUE;
    }
    return job.get("encrypt").isSet() ? Reason.ENCRYPTED : null;
  }
}
