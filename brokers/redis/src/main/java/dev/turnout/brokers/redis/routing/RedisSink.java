package dev.turnout.brokers.redis.routing;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.redis.RedisSettings;
import dev.turnout.brokers.redis.client.RedisErrors;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.common.Stopwatch;
import dev.turnout.messages.Message;
import io.vertx.redis.client.Command;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds messages to a queue, in steps short enough not to hold up the server's other clients. */
public final class RedisSink implements Sink {
  private static final Logger LOG = LoggerFactory.getLogger(RedisSink.class);
  private static final Duration AFTER_DENIAL = Duration.ofMinutes(10);

  /** The errors with which Redis turns a script down before it has written anything. */
  private static final Set<String> REFUSALS = Set.of("OOM", "NOPERM", "READONLY", "LOADING");

  private final RedisStructure structure;
  private final QueueRef queue;
  private final boolean copies;
  private final Stopwatch sinceDenied = new Stopwatch();

  /** Closes the structure's connection when it is closed itself. */
  public RedisSink(RedisStructure structure, QueueRef queue, boolean copies) {
    this.structure = structure;
    this.queue = queue;
    this.copies = copies;
  }

  @Override
  public CompletableFuture<List<SendResult>> send(List<Message> messages) {
    List<SendResult> results = new ArrayList<>(messages.size());
    while (results.size() < messages.size()) {
      List<Message> step = step(messages.subList(results.size(), messages.size()));
      try {
        markIfShadow();
        List<Message> outgoing =
            step.stream().map(message -> structure.outgoing(message, queue, copies)).toList();
        results.addAll(structure.append(queue, outgoing));
      } catch (BrokerException e) {
        String reason = String.valueOf(e.getMessage());
        if (!REFUSALS.contains(RedisErrors.code(e))) {
          results.addAll(Collections.nCopies(step.size(), new SendResult.Unknown(reason)));
        }
        int rest = messages.size() - results.size();
        results.addAll(Collections.nCopies(rest, new SendResult.Refused(reason)));
      }
    }
    return CompletableFuture.completedFuture(results);
  }

  /** Sets the shadow mark. It runs before every step, since the server may have been emptied. */
  private void markIfShadow() {
    RedisSettings settings = structure.settings();
    if (!settings.topology().isShadow(queue.name()) || sinceDenied.isUnder(AFTER_DENIAL)) {
      return;
    }
    try {
      structure
          .connection()
          .call(Command.SET, settings.shadowMark(queue), settings.topology().route());
    } catch (BrokerException e) {
      if (!RedisErrors.code(e).equals("NOPERM")) {
        throw e;
      }
      sinceDenied.start();
      LOG.warn(
          "Nothing keeps a live worker off queue {}, since this user may not SET {}.",
          queue.name(),
          settings.shadowMark(queue));
    }
  }

  private static List<Message> step(List<Message> rest) {
    int count = 0;
    long bytes = 0;
    while (count < Math.min(rest.size(), RedisStructure.BATCH_MESSAGES)
        && bytes < RedisStructure.batchBytes()) {
      bytes += rest.get(count++).sizeBytes();
    }
    return rest.subList(0, count);
  }

  @Override
  public void close() {
    structure.connection().close();
  }
}
