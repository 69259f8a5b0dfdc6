package dev.turnout.brokers.rabbitmq.client;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Return;
import com.rabbitmq.client.ShutdownSignalException;
import dev.turnout.brokers.inspection.QueueAgeEstimator;
import dev.turnout.brokers.rabbitmq.internal.RawFrameHandler;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.common.DaemonThreads;
import dev.turnout.common.Stopwatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A channel that publishes to one queue, and matches the broker's confirms to the messages. */
final class ConfirmChannel {
  private static final Pattern TOO_LARGE =
      Pattern.compile("message size \\d+ is larger than (?:configured )?max size (\\d+)");

  private static final Duration REFUSING_TOO_LONG = Duration.ofSeconds(1);

  private final Channel channel;
  private final String queue;
  private final QueueAgeEstimator ages;
  private final PublishLimits limits;
  private final NackClassifier nacks;
  private final Stopwatch refusing = new Stopwatch();
  private final NavigableMap<Long, Publication> unanswered = new TreeMap<>();
  private @Nullable SendResult ending;
  private volatile boolean bound;

  ConfirmChannel(
      RabbitConnection connection, String queue, QueueAgeEstimator ages, PublishLimits limits)
      throws IOException {
    this.queue = queue;
    this.ages = ages;
    this.limits = limits;
    nacks = new NackClassifier(connection, queue);
    channel = connection.channel();
    channel.confirmSelect();
    channel.addConfirmListener(this::confirmed, this::rejected);
    channel.addReturnListener(this::returned);
    channel.addShutdownListener(this::closed);
    // After delivering a reply, the client's reading thread takes this channel's lock again. If a
    // publish stalled by an alarm held that lock, the thread would never read the alarm's notice. A
    // reply on another channel proves that the thread is past that point.
    connection.call(Channel::getChannelNumber);
  }

  synchronized boolean isOpen() {
    return ending == null;
  }

  /** Drops a channel that gets only nacks. One opened while its queue had no leader always does. */
  synchronized void endIfStuck() {
    if (isOpen() && unanswered.isEmpty() && refusing.isOver(REFUSING_TOO_LONG)) {
      abandon("Queue " + queue + " is not taking messages.");
    }
  }

  /** True for a new channel, and again after the broker returns a message as unroutable. */
  boolean needsBinding() {
    return !bound;
  }

  void markBound() {
    bound = true;
  }

  /** Writes into the connection's buffer. One thread calls it. */
  void publish(Publication message) {
    SendResult ended;
    synchronized (this) {
      ended = ending;
      if (ended == null) {
        unanswered.put(channel.getNextPublishSeqNo(), message);
      }
    }
    if (ended != null) {
      message.result().complete(ended);
      return;
    }
    try {
      channel.basicPublish(
          message.exchange(),
          message.routingKey(),
          /* mandatory= */ true,
          /* immediate= */ false,
          RawFrameHandler.verbatim(message.properties()),
          ByteBuffer.wrap(message.body()),
          RawFrameHandler.BUFFERED);
    } catch (ShutdownSignalException e) {
      closed(e);
    } catch (IOException | RuntimeException e) {
      // The client has numbered a publish that the broker may lack, so confirms would not match.
      abandon(RabbitErrors.sentence("send to queue " + queue, e));
    }
  }

  /** Closes the channel, and ends every unconfirmed publication with an unknown result. */
  void abandon(String reason) {
    end(reason);
    DaemonThreads.named("turnout closing a channel").newThread(this::abort).start();
  }

  private void abort() {
    try {
      channel.abort();
    } catch (IOException e) {
      LoggerFactory.getLogger(ConfirmChannel.class).debug("The channel was already closed", e);
    }
  }

  private void confirmed(long number, boolean andEarlier) {
    List<Publication> stored = take(number, andEarlier);
    refusing.reset();
    ages.record(stored.size(), System.nanoTime());
    complete(stored, SendResult.CONFIRMED);
  }

  private void rejected(long number, boolean andEarlier) {
    refusing.runWhile(true);
    nacks.decide(take(number, andEarlier));
  }

  /**
   * A return has no sequence number, and the broker confirms the message straight after it. So this
   * refuses every unconfirmed publication with that body, before this thread reads the confirm.
   */
  private void returned(Return returned) {
    bound = false;
    List<Publication> unroutable = new ArrayList<>();
    synchronized (this) {
      for (Iterator<Publication> all = unanswered.values().iterator(); all.hasNext(); ) {
        Publication next = all.next();
        if (Arrays.equals(next.body(), returned.getBody())) {
          unroutable.add(next);
          all.remove();
        }
      }
    }
    complete(unroutable, new SendResult.Refused("Queue " + queue + " does not exist."));
  }

  private void closed(ShutdownSignalException signal) {
    Matcher tooLarge = TOO_LARGE.matcher(CloseReply.in(signal).text());
    if (tooLarge.find()) {
      limits.limitBodies(Long.parseLong(tooLarge.group(1)));
    }
    end(RabbitErrors.sentence("send to queue " + queue, signal));
  }

  private void end(String reason) {
    SendResult unknown = new SendResult.Unknown(reason);
    synchronized (this) {
      ending = unknown;
    }
    for (Publication message : take(Long.MAX_VALUE, true)) {
      message.result().complete(Objects.requireNonNullElse(limits.sizeRejection(message), unknown));
    }
  }

  private synchronized List<Publication> take(long number, boolean andEarlier) {
    Map<Long, Publication> range = unanswered.subMap(andEarlier ? 0 : number, true, number, true);
    List<Publication> taken = new ArrayList<>(range.values());
    range.clear();
    return taken;
  }

  private static void complete(List<Publication> messages, SendResult result) {
    messages.forEach(message -> message.result().complete(result));
  }
}
