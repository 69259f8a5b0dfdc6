package dev.turnout.brokers.rabbitmq.client;

import dev.turnout.brokers.routing.SendResult;
import dev.turnout.common.DaemonThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Decides what one queue's nacks mean. A queue that is full has not stored the message. But the
 * broker sends the same nack for all that was unconfirmed when a classic queue's node went down,
 * and some of that may be on its disk. So a nack is a refusal only if the queue answers after it.
 */
final class NackClassifier {
  /** Short enough that a node which went down cannot have restarted. */
  private static final Duration ANSWER_WITHIN = Duration.ofSeconds(3);

  private static final Executor ASKERS =
      Executors.newCachedThreadPool(DaemonThreads.named("turnout asking about a nack"));

  private final RabbitConnection connection;
  private final String queue;
  private final SendResult refused;
  private final SendResult unknown;
  private List<Publication> undecided = new ArrayList<>();
  private boolean asking;

  NackClassifier(RabbitConnection connection, String queue) {
    this.connection = connection;
    this.queue = queue;
    refused = new SendResult.Refused("Queue " + queue + " is full or not taking messages.");
    unknown = new SendResult.Unknown("Queue " + queue + " went away before it had confirmed.");
  }

  /** Returns at once, since the connection's reading thread calls it. */
  synchronized void decide(List<Publication> nacked) {
    for (Publication message : nacked) {
      var unused =
          message
              .result()
              .completeOnTimeout(unknown, ANSWER_WITHIN.toMillis(), TimeUnit.MILLISECONDS);
    }
    undecided.addAll(nacked);
    if (!asking) {
      asking = true;
      ASKERS.execute(this::ask);
    }
  }

  private void ask() {
    for (List<Publication> nacked = next(); !nacked.isEmpty(); nacked = next()) {
      SendResult result = queueAnswers() ? refused : unknown;
      nacked.forEach(message -> message.result().complete(result));
    }
  }

  private synchronized List<Publication> next() {
    List<Publication> taken = undecided;
    undecided = new ArrayList<>();
    asking = !taken.isEmpty();
    return taken;
  }

  private boolean queueAnswers() {
    try {
      connection.call(channel -> channel.queueDeclarePassive(queue));
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
