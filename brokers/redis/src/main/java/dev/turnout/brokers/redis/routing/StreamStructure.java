package dev.turnout.brokers.redis.routing;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.redis.RedisConvention;
import dev.turnout.brokers.redis.RedisSettings;
import dev.turnout.brokers.redis.client.LuaScript;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.redis.client.StreamEntry;
import dev.turnout.brokers.redis.deadletters.RedisStreamDeadLetters;
import dev.turnout.brokers.redis.intake.LeasedJobs;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The commands for queues that are streams: plain ones, and Symfony's with their delayed set. */
record StreamStructure(RedisSettings settings, RedisConnection connection, StreamGroups groups)
    implements RedisStructure {

  private static final LuaScript APPEND = LuaScript.of("streams", "stream-append");
  private static final LuaScript PROBE = LuaScript.of("loans", "streams", "stream-probe");
  private static final LuaScript UNREAD = LuaScript.of("streams", "stream-unread");
  private static final LuaScript RECLAIM = LuaScript.of("streams", "stream-reclaim");
  private static final LuaScript ARRIVALS = LuaScript.of("stream-arrivals");

  @Override
  public Map<String, String> keys(QueueRef queue) {
    Map<String, String> keys = new LinkedHashMap<>(Map.of(settings.key(queue), "stream"));
    if (settings.convention() == RedisConvention.SYMFONY) {
      keys.put(delayed(queue), "zset");
    }
    return keys;
  }

  private String delayed(QueueRef queue) {
    return settings.key(queue) + "__queue";
  }

  private Request timed(LuaScript script, QueueRef queue) {
    return script.on(List.copyOf(keys(queue).keySet())).arg(System.currentTimeMillis());
  }

  @Override
  public Reader reader(QueueRef queue) {
    groups.join(queue);
    StreamReader reader =
        new StreamReader(
            connection, settings, List.copyOf(keys(queue).keySet()), groups.name(queue));
    return new Reader(reader::read, reader::move);
  }

  @Override
  public List<Reader> backlog(QueueRef queue) {
    String group = groups.unambiguousGroup(queue);

    Reader unread =
        new Reader(limit -> readUnread(queue, group, limit), plan -> reclaim(plan, group));
    List<Reader> parts = new ArrayList<>(List.of(leasedJobs(queue).backlog(), unread));
    if (settings.convention() == RedisConvention.SYMFONY) {
      parts.add(
          ScheduledJobs.of(
              connection, queue, this::delayed, (body, score) -> StreamEntry.unsent(body)));
    }
    return parts;
  }

  private List<Message> readUnread(QueueRef queue, String group, int limit) {
    Request request = timed(UNREAD, queue).arg(group).arg(settings.retryAfter().toMillis());
    return entries(connection.call(request.arg(limit).arg(RedisStructure.batchBytes())));
  }

  private List<SendResult> reclaim(MovePlan plan, String group) {
    Request request =
        RECLAIM
            .on(plan.queues().stream().map(settings::key).toList())
            .arg(group)
            .arg(settings.retryAfter().toMillis())
            .arg(plan.targets())
            .arg(Objects.requireNonNullElse(settings.field(), StreamEntry.USUAL_FIELD));
    plan.messages().forEach(entry -> request.arg(((StreamEntry) entry).id()));
    return MovePlan.results(connection.call(plan.withRevised(request)));
  }

  @Override
  public LeasedJobs leasedJobs(QueueRef queue) {
    String group = groups.workersGroup(queue);
    LeaseScripts items =
        new LeaseScripts(
            owner(queue, group),
            "streams",
            "stream-items",
            List.of(
                group, LuaScript.flag(settings.deleteAfterAck()), settings.retryAfter().toMillis()),
            entry -> StreamEntry.of(entry, settings.field()));
    return new LeasedJobs(this, items, queue);
  }

  private String owner(QueueRef queue, String group) {
    return settings.key(queue) + ":" + group;
  }

  @Override
  public void prepareForWorker(QueueRef queue) {
    groups.joinAsWorker(queue);
  }

  @Override
  public Message marked(Message message, FailureMarks marks) {

    return ((StreamEntry) message).with(marks.headers());
  }

  /** Wraps the headers of a failure table's row into the body, where Symfony looks for them. */
  @Override
  public Message outgoing(Message message, QueueRef queue, boolean copy) {
    Format format = settings.topology().format();
    return copy || message instanceof StreamEntry || !format.needsHeaders()
        ? message
        : StreamEntry.unsent(format.selfContainedBody(message));
  }

  /** Symfony's {@code messenger:failed:retry} may leave what it has retried in the stream. */
  @Override
  public DeadLetterReader openDeadLetters(QueueRef dlq) {
    long length = connection.call(Command.XLEN, settings.key(dlq)).toLong();
    if (dlq.group() == null && settings.convention() != RedisConvention.SYMFONY) {
      return new RedisStreamDeadLetters(connection, settings, dlq, "", length);
    }
    long size = Objects.requireNonNullElse(probe(dlq).total(), length);
    return new RedisStreamDeadLetters(connection, settings, dlq, groups.workersGroup(dlq), size);
  }

  private List<Message> entries(Response entries) {
    return entries.stream().<Message>map(e -> StreamEntry.of(e, settings.field())).toList();
  }

  @Override
  public List<SendResult> append(QueueRef queue, List<Message> messages) {
    Request request = APPEND.on(List.of(settings.key(queue)));
    messages.forEach(message -> addFields(request, message));
    return MovePlan.results(connection.call(request));
  }

  private void addFields(Request request, Message message) {
    if (message instanceof StreamEntry entry) {
      entry.addTo(request);
      return;
    }
    request
        .arg(2 + 2 * message.headers().size())
        .arg(Objects.requireNonNullElse(settings.field(), StreamEntry.USUAL_FIELD))
        .arg(message.body());
    message.headers().forEach((name, value) -> request.arg(name).arg(value));
  }

  @Override
  public QueueState probe(QueueRef queue) {
    String group = groups.workersGroup(queue);
    List<String> keys = LeasedJobs.after(keys(queue).keySet(), owner(queue, group));
    return RedisStructure.state(
        connection.call(PROBE.on(keys).arg(System.currentTimeMillis()).arg(group)), true, true);
  }

  @Override
  public Optional<Finding> check(QueueRef queue) {
    return groups.check(queue);
  }

  @Override
  public void create(QueueRef queue) {
    if (groups.isKnown(queue)) {
      groups.join(queue);
    }
  }

  @Override
  public DeadLetterCounter deadLetterCounter(QueueRef dlq) {
    return cursor -> {
      Response reply =
          connection.call(
              ARRIVALS
                  .on(List.of(settings.key(dlq)))
                  .arg(Objects.requireNonNullElse(cursor, ""))
                  .arg(RedisStructure.batchBytes() / 8));
      String doubt = reply.get(3).toString();
      return new DeadLetterCounter.Arrivals(
          reply.get(1).toLong(),
          doubt.isEmpty() ? null : doubt,
          entries(reply.get(2)),
          reply.get(0).toString());
    };
  }

  @Override
  public Message restore(byte[] body, DataInputStream metadata) throws IOException {
    return StreamEntry.restore(body, metadata);
  }
}
