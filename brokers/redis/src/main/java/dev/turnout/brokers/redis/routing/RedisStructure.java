package dev.turnout.brokers.redis.routing;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.deadletters.DebouncedDepthCounter;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.redis.RedisSettings;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.redis.intake.LeasedJobs;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.common.HeapBudget;
import dev.turnout.messages.Message;
import io.vertx.redis.client.Response;
import java.io.DataInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;

/**
 * The commands for one kind of queue, on one connection. Each method that changes a queue is one
 * atomic script.
 */
public interface RedisStructure {
  /** The most messages that one call reads or writes. */
  int BATCH_MESSAGES = 1000;

  static int batchBytes() {
    return HeapBudget.bound(8 << 20);
  }

  /**
   * One place where a queue's messages wait, for one source.
   *
   * @param read promotes jobs that have fallen due, and returns up to the given number of messages
   *     without removing them
   * @param move moves or removes those of the messages that are still there
   */
  record Reader(IntFunction<List<Message>> read, Function<MovePlan, List<SendResult>> move) {}

  /**
   * How the scripts of {@link LeasedJobs} take items from a queue and add them to one.
   *
   * @param owner the prefix of the lease keys
   * @param script defines {@code pop}, {@code put_back} and {@code add}, after {@code helpers}
   * @param arguments up to three, for that script
   */
  record LeaseScripts(
      String owner,
      String helpers,
      String script,
      List<Object> arguments,
      Function<Response, Message> read) {}

  static RedisStructure of(RedisSettings settings, RedisConnection connection) {
    return switch (settings.convention()) {
      case LARAVEL, CELERY, SIDEKIQ, LIST -> new ListStructure(settings, connection);
      case SYMFONY, STREAM ->
          new StreamStructure(settings, connection, new StreamGroups(settings, connection));
      case SORTED_SET -> new SortedSetStructure(settings, connection);
    };
  }

  RedisSettings settings();

  RedisConnection connection();

  /** Every key of the queue, the main one first, with what {@code TYPE} must say of it. */
  Map<String, String> keys(QueueRef queue);

  Reader reader(QueueRef queue);

  /** The parts of a queue that reclaim empties, in order. */
  List<Reader> backlog(QueueRef queue);

  /** The jobs that workers have leased from the queue. Does no I/O for a worker's own queue. */
  LeasedJobs leasedJobs(QueueRef queue);

  DeadLetterReader openDeadLetters(QueueRef dlq);

  /** Adds a worker's failure marks to a message, to make its dead letter. */
  Message marked(Message message, FailureMarks marks);

  /** Work to run before each poll of the queue, besides what the poll's own script does. */
  default Runnable beforePoll(QueueRef queue) {
    return () -> {};
  }

  default void prepareForWorker(QueueRef queue) {}

  /** A message as it goes to a live queue, or as its copy goes to the shadow. */
  default Message outgoing(Message message, QueueRef queue, boolean copy) {
    return message;
  }

  List<SendResult> append(QueueRef queue, List<Message> messages);

  QueueState probe(QueueRef queue);

  /** Reads a probe's reply. A zero becomes null where other workers' jobs cannot be seen. */
  static QueueState state(Response counts, boolean seesDelayed, boolean seesHeld) {
    long ready = counts.get(0).toLong();
    Long delayed = counts.get(1).toLong();
    Long held = counts.get(2).toLong();
    long waited = counts.get(3).toLong();
    return new QueueState(
        ready < 0 ? null : ready,
        seesDelayed || delayed > 0 ? delayed : null,
        seesHeld || held > 0 ? held : null,
        null,
        waited < 0 ? null : Duration.ofMillis(waited));
  }

  Message restore(byte[] body, DataInputStream metadata) throws IOException;

  /** Any further problem of a queue whose keys have the right types. */
  default Optional<Finding> check(QueueRef queue) {
    return Optional.empty();
  }

  /** Lists and sorted sets appear with their first message. */
  default void create(QueueRef queue) {}

  default DeadLetterCounter deadLetterCounter(QueueRef dlq) {
    return DebouncedDepthCounter.exact(() -> probe(dlq));
  }
}
