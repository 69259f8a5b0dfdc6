package dev.turnout.brokers.redis.routing;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.redis.RedisConvention;
import dev.turnout.brokers.redis.RedisSettings;
import dev.turnout.brokers.redis.client.ListElement;
import dev.turnout.brokers.redis.client.LuaScript;
import dev.turnout.brokers.redis.client.OversizedMessage;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.redis.client.SidekiqKeys;
import dev.turnout.brokers.redis.deadletters.RedisDeadLetters;
import dev.turnout.brokers.redis.deadletters.RedisDeadLetters.LetterKey;
import dev.turnout.brokers.redis.deadletters.SidekiqDeadSet;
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
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The commands for queues that are lists: plain ones, Laravel's, Celery's and Sidekiq's. */
record ListStructure(RedisSettings settings, RedisConnection connection) implements RedisStructure {
  private static final LuaScript READ = LuaScript.of("laravel-promote", "list-read");
  private static final LuaScript MOVE = LuaScript.of("list-push", "list-move");
  private static final LuaScript APPEND = LuaScript.of("list-push", "list-append");
  private static final LuaScript PROBE = LuaScript.of("loans", "list-probe");

  /**
   * The priority of each of Celery's lanes. Whatever its {@code priority_steps}, a task's list is
   * one of these. Lanes are stored by number, so the default steps keep the first four, and {@code
   * lanes_by_urgency} in the scripts has the order for reading.
   */
  private static final List<Integer> CELERY_PRIORITIES = List.of(0, 3, 6, 9, 1, 2, 4, 5, 7, 8);

  private boolean isLaravel() {
    return settings.convention() == RedisConvention.LARAVEL;
  }

  private int lanes() {
    return settings.convention() == RedisConvention.CELERY ? CELERY_PRIORITIES.size() : 1;
  }

  private String key(QueueRef queue, int lane) {
    return settings.key(queue)
        + (lane == 0 ? "" : settings.prioritySeparator() + CELERY_PRIORITIES.get(lane));
  }

  @Override
  public Map<String, String> keys(QueueRef queue) {
    String key = settings.key(queue);
    Map<String, String> keys = new LinkedHashMap<>();
    IntStream.range(0, lanes()).forEach(lane -> keys.put(key(queue, lane), "list"));
    if (isLaravel()) {
      keys.put(key + ":notify", "list");
      keys.put(key + ":delayed", "zset");
      keys.put(key + ":reserved", "zset");
    }
    return keys;
  }

  /** The keys that a message is added to or taken from. */
  private List<String> written(QueueRef queue, int lane) {
    String key = key(queue, lane);
    return isLaravel() ? List.of(key, key + ":notify") : List.of(key);
  }

  @Override
  public Reader reader(QueueRef queue) {
    settings.topology().destinations().forEach(destination -> create(destination));
    return ready(queue);
  }

  @Override
  public List<Reader> backlog(QueueRef queue) {
    List<Reader> parts = new ArrayList<>(List.of(leasedJobs(queue).backlog(), ready(queue)));
    if (isLaravel()) {
      parts.add(
          ScheduledJobs.of(
              connection,
              queue,
              any -> settings.key(any) + ":delayed",
              (job, score) -> new ListElement(job, 0)));
    }
    return parts;
  }

  @Override
  public LeasedJobs leasedJobs(QueueRef queue) {
    LeaseScripts items =
        new LeaseScripts(
            settings.key(queue),
            "laravel-promote",
            "list-items",
            List.of(LuaScript.flag(settings.pushLeft()), LuaScript.flag(isLaravel())),
            item -> new ListElement(item.get(1).get(0).toBytes(), item.get(0).toInteger()));
    return new LeasedJobs(this, items, queue);
  }

  private Reader ready(QueueRef queue) {
    List<String> keys = List.copyOf(keys(queue).keySet());
    Runnable beforePoll = beforePoll(queue);
    return new Reader(
        limit -> {
          beforePoll.run();
          return read(keys, limit);
        },
        plan -> move(plan));
  }

  @Override
  public Runnable beforePoll(QueueRef queue) {
    return settings.convention() == RedisConvention.SIDEKIQ
        ? new SidekiqScheduler(connection, settings.key(queue))
        : RedisStructure.super.beforePoll(queue);
  }

  private List<Message> read(List<String> keys, int limit) {
    Response reply =
        connection.call(
            READ.on(keys)
                .arg(System.currentTimeMillis())
                .arg(lanes())
                .arg(LuaScript.flag(settings.pushLeft()))
                .arg(limit)
                .arg(RedisStructure.batchBytes()));
    int lane = reply.get(0).toInteger();
    return reply.get(1).stream()
        .<Message>map(
            e ->
                OversizedMessage.isDigest(e)
                    ? OversizedMessage.of(e, "", lane)
                    : new ListElement(e.toBytes(), lane))
        .toList();
  }

  private List<SendResult> move(MovePlan plan) {
    int lane = lane(plan.messages().get(0));
    Request request =
        MOVE.on(plan.queues().stream().flatMap(queue -> written(queue, lane).stream()).toList())
            .arg(LuaScript.flag(settings.pushLeft()))
            .arg(LuaScript.flag(isLaravel()))
            .arg(plan.targets())
            .arg(plan.batchSize());
    OversizedMessage.addBodies(request, plan.messages());
    return MovePlan.results(connection.call(plan.withRevised(request)));
  }

  @Override
  public List<SendResult> append(QueueRef queue, List<Message> messages) {
    List<String> keys = new ArrayList<>();
    for (int lane = 0; lane < lanes(); lane++) {
      keys.addAll(written(queue, lane));
    }
    byte[] targets = new byte[messages.size()];
    for (int i = 0; i < targets.length; i++) {
      targets[i] = (byte) lane(messages.get(i));
    }
    Request request =
        APPEND
            .on(keys)
            .arg(LuaScript.flag(settings.pushLeft()))
            .arg(LuaScript.flag(isLaravel()))
            .arg(targets);
    messages.forEach(message -> request.arg(message.body()));
    return MovePlan.results(connection.call(request));
  }

  @Override
  public Message outgoing(Message message, QueueRef queue, boolean copy) {
    return copy
            && settings.convention() == RedisConvention.CELERY
            && message instanceof ListElement task
        ? new ListElement(CeleryShadowCopy.of(task.body(), queue.name()), task.lane())
        : message;
  }

  @Override
  public Message marked(Message message, FailureMarks marks) {
    return new ListElement(marks.markBody(message.body()), lane(message));
  }

  private int lane(Message message) {
    if (message instanceof OversizedMessage unfetched) {
      return unfetched.lane();
    }
    return message instanceof ListElement element && element.lane() < lanes() ? element.lane() : 0;
  }

  @Override
  public QueueState probe(QueueRef queue) {
    List<String> keys = LeasedJobs.after(keys(queue).keySet(), settings.key(queue));
    Response counts = connection.call(PROBE.on(keys).arg(System.currentTimeMillis()).arg(lanes()));
    // Sidekiq keeps the delayed jobs of all queues together, and Celery's are with its workers.
    return RedisStructure.state(
        counts, isLaravel() || settings.convention() == RedisConvention.LIST, isLaravel());
  }

  /** Sidekiq's dashboard and API know only the queues named in one set. */
  @Override
  public void create(QueueRef queue) {
    if (settings.convention() == RedisConvention.SIDEKIQ) {
      SidekiqKeys sidekiq = SidekiqKeys.of(settings.key(queue));
      // Workers do not need this entry, so a refusal must not stop the route.
      connection.callIfAllowed(
          Request.cmd(Command.SADD, sidekiq.namespace() + "queues", sidekiq.queue()));
    }
  }

  @Override
  public DeadLetterCounter deadLetterCounter(QueueRef dlq) {
    return deadSet(dlq)
        .map(DeadLetterCounter.class::cast)
        .orElseGet(() -> RedisStructure.super.deadLetterCounter(dlq));
  }

  @Override
  public DeadLetterReader openDeadLetters(QueueRef dlq) {
    Optional<LetterKey> shared = deadSet(dlq).map(SidekiqDeadSet::letterKey);
    List<LetterKey> own =
        IntStream.range(0, lanes()).mapToObj(lane -> letterKey(dlq, lane)).toList();
    return new RedisDeadLetters(connection, shared.map(List::of).orElse(own));
  }

  private LetterKey letterKey(QueueRef dlq, int lane) {
    Format format = settings.topology().format();
    return new LetterKey(
        written(dlq, lane),
        settings.pushLeft() ? "left" : "right",
        (id, stored, score) ->
            DeadLetter.parse(format, id, stored, null, body -> new ListElement(body, lane)));
  }

  private Optional<SidekiqDeadSet> deadSet(QueueRef dlq) {
    if (!SidekiqDeadSet.isNamedBy(settings, dlq)) {
      return Optional.empty();
    }
    Topology topology = settings.topology();
    return topology.dlqs().entrySet().stream()
        .filter(side -> side.getValue().equals(dlq))
        .flatMap(side -> Stream.ofNullable(topology.queue(side.getKey())))
        .findFirst()
        .map(queue -> new SidekiqDeadSet(connection, SidekiqKeys.of(settings.key(queue))));
  }

  @Override
  public Message restore(byte[] body, DataInputStream metadata) throws IOException {
    return new ListElement(body, metadata.readUnsignedByte());
  }
}
