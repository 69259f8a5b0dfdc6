package dev.turnout.brokers.redis;

import dev.turnout.brokers.BodyLetters;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.Letterbox;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.QueueState;
import dev.turnout.brokers.SendResult;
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
record SortedSets(RedisSettings settings) implements Structure {
  private static final Script READ = Script.of("set-due", "set-read");

  private static final Script APPEND = Script.of("set-append");
  private static final Script PROBE = Script.of("loans", "set-due", "set-probe");

  /** A member and its score, as Redis prints it. */
  record Member(byte[] body, String score) implements Message {
    @Override
    public Map<String, String> headers() {
      return Map.of();
    }

    @Override
    public Map<String, String> properties() {
      return Map.of("score", score);
    }

    @Override
    public byte[] metadata() {
      return Metadata.of(out -> out.writeUTF(score));
    }
  }

  @Override
  public RedisSettings settings() {
    return settings;
  }

  @Override
  public Map<String, String> keys(QueueRef queue) {
    return Map.of(settings.key(queue), "zset");
  }

  @Override
  public Reader reader(Link link, QueueRef queue) {
    List<String> key = List.of(settings.key(queue));
    return new Reader(
        limit ->
            Schedule.members(
                link.call(
                    READ.on(key)
                        .arg(System.currentTimeMillis())
                        .arg(limit)
                        .arg(Structure.batchBytes())),
                Member::new),
        plan -> Schedule.move(link, plan, settings::key, true));
  }

  @Override
  public List<Reader> backlog(Link link, QueueRef queue) {
    return List.of(
        loans(link, queue).backlog(), Schedule.of(link, queue, settings::key, Member::new));
  }

  @Override
  public Loans loans(Link link, QueueRef queue) {
    Items items =
        new Items(
            settings.key(queue),
            "set-due",
            "set-items",
            List.of(),
            item -> new Member(item.get(1).get(0).toBytes(), item.get(0).toString()));
    return new Loans(link, this, items, queue);
  }

  @Override
  public Letterbox letterbox(Link link, QueueRef dlq) {
    Format format = settings.topology().format();
    PagedLetters.Reading reading =
        (id, stored, score) ->
            BodyLetters.read(format, id, stored, null, body -> new Member(body, score));
    return new PagedLetters(
        link, List.of(new PagedLetters.Pile(List.of(settings.key(dlq)), "set", reading)));
  }

  @Override
  public Message marked(Message message, FailureMarks marks) {
    return new Member(marks.markBody(message.body()), ((Member) message).score());
  }

  @Override
  public List<SendResult> append(Link link, QueueRef queue, List<Message> messages) {
    Request request = APPEND.on(List.of(settings.key(queue)));
    String now = BigDecimal.valueOf(System.currentTimeMillis(), 3).toPlainString();
    for (Message message : messages) {
      request.arg(message instanceof Member member ? member.score() : now).arg(message.body());
    }
    return Plan.results(link.call(request));
  }

  @Override
  public QueueState probe(Link link, QueueRef queue) {
    List<String> keys = Loans.after(keys(queue).keySet(), settings.key(queue));
    return Structure.state(link.call(PROBE.on(keys).arg(System.currentTimeMillis())), true, false);
  }

  @Override
  public Message restore(byte[] body, DataInputStream metadata) throws IOException {
    return new Member(body, metadata.readUTF());
  }
}
