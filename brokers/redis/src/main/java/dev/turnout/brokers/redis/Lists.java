package dev.turnout.brokers.redis;

import dev.turnout.brokers.BodyLetters;
import dev.turnout.brokers.DeadLetters;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.Letterbox;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.QueueState;
import dev.turnout.brokers.SendResult;
import dev.turnout.brokers.Topology;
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
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The commands for queues that are lists: plain ones, Laravel's, Celery's and Sidekiq's. */
final class Lists implements Structure {
  private static final Script READ = Script.of("laravel-promote", "list-read");
  private static final Script MOVE = Script.of("list-push", "list-move");
  private static final Script APPEND = Script.of("list-push", "list-append");
  private static final Script PROBE = Script.of("loans", "list-probe");

  /** What Celery adds to a queue's name for each of its priority steps, the most urgent first. */
  private static final List<String> CELERY_LANES =
      List.of("", "\u0006\u00163", "\u0006\u00166", "\u0006\u00169");

  private final RedisSettings settings;
  private final boolean laravel;
  private final List<String> lanes;

  Lists(RedisSettings settings) {
    this.settings = settings;
    laravel = settings.convention() == Convention.LARAVEL;
    lanes = settings.convention() == Convention.CELERY ? CELERY_LANES : List.of("");
  }

  @Override
  public RedisSettings settings() {
    return settings;
  }

  @Override
  public Map<String, String> keys(QueueRef queue) {
    String key = settings.key(queue);
    Map<String, String> keys = new LinkedHashMap<>();
    lanes.forEach(lane -> keys.put(key + lane, "list"));
    if (laravel) {
      keys.put(key + ":notify", "list");
      keys.put(key + ":delayed", "zset");
      keys.put(key + ":reserved", "zset");
    }
    return keys;
  }

  /** The keys that a message is added to or taken from. */
  private List<String> written(QueueRef queue, int lane) {
    String key = settings.key(queue) + lanes.get(lane);
    return laravel ? List.of(key, key + ":notify") : List.of(key);
  }

  @Override
  public Reader reader(Link link, QueueRef queue) {
    settings.topology().destinations().forEach(destination -> create(link, destination));
    return ready(link, queue);
  }

  @Override
  public List<Reader> backlog(Link link, QueueRef queue) {
    List<Reader> parts = new ArrayList<>(List.of(loans(link, queue).backlog(), ready(link, queue)));
    if (laravel) {
      parts.add(
          Schedule.of(
              link,
              queue,
              any -> settings.key(any) + ":delayed",
              (job, score) -> new ListElement(job, 0)));
    }
    return parts;
  }

  @Override
  public Loans loans(Link link, QueueRef queue) {
    Items items =
        new Items(
            settings.key(queue),
            "laravel-promote",
            "list-items",
            List.of(Script.flag(settings.pushLeft()), Script.flag(laravel)),
            item -> new ListElement(item.get(1).get(0).toBytes(), item.get(0).toInteger()));
    return new Loans(link, this, items, queue);
  }

  private Reader ready(Link link, QueueRef queue) {
    List<String> keys = List.copyOf(keys(queue).keySet());
    Runnable chores = chores(link, queue);
    return new Reader(
        limit -> {
          chores.run();
          return read(link, keys, limit);
        },
        plan -> move(link, plan));
  }

  @Override
  public Runnable chores(Link link, QueueRef queue) {
    return settings.convention() == Convention.SIDEKIQ
        ? new SidekiqSchedule(link, settings.key(queue))
        : Structure.super.chores(link, queue);
  }

  private List<Message> read(Link link, List<String> keys, int limit) {
    Response reply =
        link.call(
            READ.on(keys)
                .arg(System.currentTimeMillis())
                .arg(lanes.size())
                .arg(Script.flag(settings.pushLeft()))
                .arg(limit)
                .arg(Structure.batchBytes()));
    int lane = reply.get(0).toInteger();
    return reply.get(1).stream()
        .<Message>map(
            e ->
                Unfetched.isDigest(e)
                    ? Unfetched.of(e, "", lane)
                    : new ListElement(e.toBytes(), lane))
        .toList();
  }

  private List<SendResult> move(Link link, Plan plan) {
    int lane = lane(plan.messages().get(0));
    Request request =
        MOVE.on(plan.queues().stream().flatMap(queue -> written(queue, lane).stream()).toList())
            .arg(Script.flag(settings.pushLeft()))
            .arg(Script.flag(laravel))
            .arg(plan.targets())
            .arg(plan.batchSize());
    Unfetched.addBodies(request, plan.messages());
    return Plan.results(link.call(plan.withRevised(request)));
  }

  @Override
  public List<SendResult> append(Link link, QueueRef queue, List<Message> messages) {
    List<String> keys = new ArrayList<>();
    for (int lane = 0; lane < lanes.size(); lane++) {
      keys.addAll(written(queue, lane));
    }
    byte[] targets = new byte[messages.size()];
    for (int i = 0; i < targets.length; i++) {
      targets[i] = (byte) lane(messages.get(i));
    }
    Request request =
        APPEND
            .on(keys)
            .arg(Script.flag(settings.pushLeft()))
            .arg(Script.flag(laravel))
            .arg(targets);
    messages.forEach(message -> request.arg(message.body()));
    return Plan.results(link.call(request));
  }

  @Override
  public Message outgoing(Message message, QueueRef queue, boolean copy) {
    return copy && settings.convention() == Convention.CELERY && message instanceof ListElement task
        ? new ListElement(CeleryCopy.of(task.body(), queue.name()), task.lane())
        : message;
  }

  @Override
  public Message marked(Message message, FailureMarks marks) {
    return new ListElement(marks.markBody(message.body()), lane(message));
  }

  private int lane(Message message) {
    if (message instanceof Unfetched unfetched) {
      return unfetched.lane();
    }
    return message instanceof ListElement element && element.lane() < lanes.size()
        ? element.lane()
        : 0;
  }

  @Override
  public QueueState probe(Link link, QueueRef queue) {
    Response counts =
        link.call(
            PROBE
                .on(Loans.after(keys(queue).keySet(), settings.key(queue)))
                .arg(System.currentTimeMillis())
                .arg(lanes.size()));
    // Sidekiq keeps the delayed jobs of all queues together, and Celery's are with its workers.
    return Structure.state(counts, laravel || settings.convention() == Convention.LIST, laravel);
  }

  /** Sidekiq's dashboard and API know only the queues named in one set. */
  @Override
  public void create(Link link, QueueRef queue) {
    if (settings.convention() == Convention.SIDEKIQ) {
      SidekiqKeys sidekiq = SidekiqKeys.of(settings.key(queue));
      // Workers do not need this entry, so a refusal must not stop the route.
      link.callIfAllowed(
          Request.cmd(Command.SADD, sidekiq.namespace() + "queues", sidekiq.queue()));
    }
  }

  @Override
  public Optional<DeadLetters> deadLetters(Link link, QueueRef dlq) {
    return morgue(link, dlq).map(DeadLetters.class::cast);
  }

  @Override
  public Letterbox letterbox(Link link, QueueRef dlq) {
    List<PagedLetters.Pile> piles =
        morgue(link, dlq)
            .map(morgue -> List.of(morgue.pile()))
            .orElseGet(
                () -> IntStream.range(0, lanes.size()).mapToObj(lane -> pile(dlq, lane)).toList());
    return new PagedLetters(link, piles);
  }

  private PagedLetters.Pile pile(QueueRef dlq, int lane) {
    Format format = settings.topology().format();
    return new PagedLetters.Pile(
        written(dlq, lane),
        settings.pushLeft() ? "left" : "right",
        (id, stored, score) ->
            BodyLetters.read(format, id, stored, null, body -> new ListElement(body, lane)));
  }

  private Optional<SidekiqMorgue> morgue(Link link, QueueRef dlq) {
    if (!SidekiqMorgue.isNamedBy(settings, dlq)) {
      return Optional.empty();
    }
    Topology topology = settings.topology();
    return topology.dlqs().entrySet().stream()
        .filter(side -> side.getValue().equals(dlq))
        .flatMap(side -> Stream.ofNullable(topology.queue(side.getKey())))
        .findFirst()
        .map(queue -> new SidekiqMorgue(link, SidekiqKeys.of(settings.key(queue))));
  }

  @Override
  public Message restore(byte[] body, DataInputStream metadata) throws IOException {
    return new ListElement(body, metadata.readUnsignedByte());
  }
}
