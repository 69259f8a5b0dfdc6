package dev.turnout.brokers.redis.routing;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.redis.RedisSettings;
import dev.turnout.brokers.redis.client.LuaScript;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.redis.client.RedisMetadata;
import dev.turnout.brokers.redis.deadletters.RedisDeadLetters;
import dev.turnout.brokers.redis.intake.LeasedJobs;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import io.vertx.redis.client.Request;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.Reader;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

/** The commands for queues that are sorted sets, where a job's score is its due time. */
record SortedSetStructure(RedisSettings settings, RedisConnection connection)
    implements RedisStructure {
  private static final LuaScript READ = LuaScript.of("set-due", "set-read");

  private static final LuaScript APPEND = LuaScript.of("set-append");
  private static final LuaScript PROBE = LuaScript.of("loans", "set-due", "set-probe");

  /** A member and its score, as Redis prints it. */
  record Member(byte[] body, String score) implements Message {

    @Override
    public Map<String, String> properties() {
      return Map.of("score", score);
    }

    @Override
    public byte[] metadata() {
      return RedisMetadata.of(out -> out.writeUTF(score));
    }
  }

  @Override
  public Map<String, String> keys(QueueRef queue) {
    return Map.of(settings.key(queue), "zset");
  }

  @Override
  public Reader reader(QueueRef queue) {
    List<String> key = List.of(settings.key(queue));
    return new Reader(
        limit ->
            ScheduledJobs.members(
                connection.call(
                    READ.on(key)
                        .arg(System.currentTimeMillis())
                        .arg(limit)
                        .arg(RedisStructure.batchBytes())),
                Member::new),
        plan -> ScheduledJobs.move(connection, plan, settings::key, true));
  }

  @Override
  public List<Reader> backlog(QueueRef queue) {
    return List.of(
        leasedJobs(queue).backlog(),
        ScheduledJobs.of(connection, queue, settings::key, Member::new));
  }

  @Override
  public LeasedJobs leasedJobs(QueueRef queue) {
    LeaseScripts items =
        new LeaseScripts(
            settings.key(queue),
            "set-due",
            "set-items",
            List.of(),
            item -> new Member(item.get(1).get(0).toBytes(), item.get(0).toString()));
    return new LeasedJobs(this, items, queue);
  }

  @Override
  public DeadLetterReader openDeadLetters(QueueRef dlq) {
    Format format = settings.topology().format();
    RedisDeadLetters.LetterParser reading =
        (id, stored, score) ->
            DeadLetter.parse(format, id, stored, null, body -> new Member(body, score));
    return new RedisDeadLetters(
        connection,
        List.of(new RedisDeadLetters.LetterKey(List.of(settings.key(dlq)), "set", reading)));
  }

  @Override
  public Message marked(Message message, FailureMarks marks) {
    return new Member(marks.markBody(message.body()), ((Member) message).score());
  }

  @Override
  public List<SendResult> append(QueueRef queue, List<Message> messages) {
    Request request = APPEND.on(List.of(settings.key(queue)));
    String now = BigDecimal.valueOf(System.currentTimeMillis(), 3).toPlainString();
    for (Message message : messages) {
      request.arg(message instanceof Member member ? member.score() : now).arg(message.body());
    }
    return MovePlan.results(connection.call(request));
  }

  @Override
  public QueueState probe(QueueRef queue) {
    List<String> keys = LeasedJobs.after(keys(queue).keySet(), settings.key(queue));
    return RedisStructure.state(
        connection.call(PROBE.on(keys).arg(System.currentTimeMillis())), true, false);
  }

  @Override
  public Message restore(byte[] body, DataInputStream metadata) throws IOException {
    return new Member(body, metadata.readUTF());
  }
}
