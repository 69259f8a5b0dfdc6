package dev.turnout.brokers.redis;

import dev.turnout.brokers.DeadLetters;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.Finding;
import dev.turnout.brokers.Letterbox;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.QueueState;
import dev.turnout.brokers.SendResult;
import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.messages.SymfonyWrapper;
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
final class Streams implements Structure {

  private static final Script APPEND = Script.of("streams", "stream-append");
  private static final Script PROBE = Script.of("loans", "streams", "stream-probe");
  private static final Script UNREAD = Script.of("streams", "stream-unread");
  private static final Script RECLAIM = Script.of("streams", "stream-reclaim");
  private static final Script ARRIVALS = Script.of("stream-arrivals");

  private final RedisSettings settings;
  private final StreamGroups groups;

  Streams(RedisSettings settings) {
    this.settings = settings;
    groups = new StreamGroups(settings);
  }

  @Override
  public RedisSettings settings() {
    return settings;
  }

  @Override
  public Map<String, String> keys(QueueRef queue) {
    Map<String, String> keys = new LinkedHashMap<>(Map.of(settings.key(queue), "stream"));
    if (settings.convention() == Convention.SYMFONY) {
      keys.put(delayed(queue), "zset");
    }
    return keys;
  }

  private String delayed(QueueRef queue) {
    return settings.key(queue) + "__queue";
  }

  private Request timed(Script script, QueueRef queue) {
    return script.on(List.copyOf(keys(queue).keySet())).arg(System.currentTimeMillis());
  }

  @Override
  public Reader reader(Link link, QueueRef queue) {
    groups.join(link, queue);
    StreamReader reader =
        new StreamReader(link, settings, List.copyOf(keys(queue).keySet()), groups.name(queue));
    return new Reader(reader::read, reader::move);
  }

  @Override
  public List<Reader> backlog(Link link, QueueRef queue) {
    String group = groups.certain(link, queue);
    long idle = settings.retryAfter().toMillis();
    Reader unread =
        new Reader(
            limit ->
                entries(
                    link.call(
                        timed(UNREAD, queue)
                            .arg(group)
                            .arg(idle)
                            .arg(limit)
                            .arg(Structure.batchBytes()))),
            plan -> {
              Request request =
                  RECLAIM
                      .on(plan.queues().stream().map(settings::key).toList())
                      .arg(group)
                      .arg(idle)
                      .arg(plan.targets())
                      .arg(Objects.requireNonNullElse(settings.field(), StreamEntry.USUAL_FIELD));
              plan.messages().forEach(entry -> request.arg(((StreamEntry) entry).id()));
              return Plan.results(link.call(plan.withRevised(request)));
            });
    List<Reader> parts = new ArrayList<>(List.of(loans(link, queue).backlog(), unread));
    if (settings.convention() == Convention.SYMFONY) {
      parts.add(
          Schedule.of(link, queue, this::delayed, (body, score) -> StreamEntry.outside(body)));
    }
    return parts;
  }

  @Override
  public Loans loans(Link link, QueueRef queue) {
    String group = groups.reading(link, queue);
    Items items =
        new Items(
            owner(queue, group),
            "streams",
            "stream-items",
            List.of(
                group, Script.flag(settings.deleteAfterAck()), settings.retryAfter().toMillis()),
            entry -> StreamEntry.of(entry, settings.field()));
    return new Loans(link, this, items, queue);
  }

  private String owner(QueueRef queue, String group) {
    return settings.key(queue) + ":" + group;
  }

  @Override
  public void enlist(Link link, QueueRef queue) {
    groups.enlist(link, queue);
  }

  @Override
  public Message marked(Message message, FailureMarks marks) {

    return ((StreamEntry) message).with(marks.headers());
  }

  /** Wraps the headers of a failure table's row into the body, where Symfony looks for them. */
  @Override
  public Message outgoing(Message message, QueueRef queue, boolean copy) {
    return copy || message instanceof StreamEntry || settings.topology().format() != Format.SYMFONY
        ? message
        : StreamEntry.outside(SymfonyWrapper.around(message));
  }

  /** Symfony's {@code messenger:failed:retry} may leave what it has retried in the stream. */
  @Override
  public Letterbox letterbox(Link link, QueueRef dlq) {
    long length = link.call(Command.XLEN, settings.key(dlq)).toLong();
    if (dlq.group() == null && settings.convention() != Convention.SYMFONY) {
      return new StreamLetters(link, settings, dlq, "", length);
    }
    long size = Objects.requireNonNullElse(probe(link, dlq).total(), length);
    return new StreamLetters(link, settings, dlq, groups.reading(link, dlq), size);
  }

  private List<Message> entries(Response entries) {
    return entries.stream().<Message>map(e -> StreamEntry.of(e, settings.field())).toList();
  }

  @Override
  public List<SendResult> append(Link link, QueueRef queue, List<Message> messages) {
    Request request = APPEND.on(List.of(settings.key(queue)));
    messages.forEach(message -> addFields(request, message));
    return Plan.results(link.call(request));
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
  public QueueState probe(Link link, QueueRef queue) {
    String group = groups.reading(link, queue);
    List<String> keys = Loans.after(keys(queue).keySet(), owner(queue, group));
    return Structure.state(
        link.call(PROBE.on(keys).arg(System.currentTimeMillis()).arg(group)), true, true);
  }

  @Override
  public Optional<Finding> check(Link link, QueueRef queue) {
    return groups.check(link, queue);
  }

  @Override
  public void create(Link link, QueueRef queue) {
    if (groups.isKnown(queue)) {
      groups.join(link, queue);
    }
  }

  @Override
  public Optional<DeadLetters> deadLetters(Link link, QueueRef dlq) {
    return Optional.of(
        cursor -> {
          Response reply =
              link.call(
                  ARRIVALS
                      .on(List.of(settings.key(dlq)))
                      .arg(Objects.requireNonNullElse(cursor, ""))
                      .arg(Structure.batchBytes() / 8));
          String doubt = reply.get(3).toString();
          return new DeadLetters.Arrivals(
              reply.get(1).toLong(),
              doubt.isEmpty() ? null : doubt,
              entries(reply.get(2)),
              reply.get(0).toString());
        });
  }

  @Override
  public Message restore(byte[] body, DataInputStream metadata) throws IOException {
    return StreamEntry.restore(body, metadata);
  }
}
