package dev.turnout.brokers.beanstalkd.client;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.connections.Url;
import dev.turnout.messages.MessageEdit;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Puts jobs over a connection of its own, which it opens again after a failure. */
public final class BeanstalkdProducer implements AutoCloseable {
  /** A delay that never ends. It keeps workers from a job between its put and its burial. */
  public static final long NEVER_SECONDS = Integer.MAX_VALUE;

  private final ReopeningConnection connection;

  public BeanstalkdProducer(Url.Host server) {
    connection = new ReopeningConnection(server);
  }

  /** Never fails. Keeps the order within each destination. */
  public List<SendResult> put(List<Send> sends, long delaySeconds) {
    SendResult[] results = new SendResult[sends.size()];
    Map<QueueRef, List<Integer>> byQueue = new LinkedHashMap<>();
    for (int i = 0; i < results.length; i++) {
      byQueue.computeIfAbsent(sends.get(i).destination(), queue -> new ArrayList<>()).add(i);
    }
    try {
      for (List<Integer> all : byQueue.values()) {
        for (int first = 0; first < all.size(); first += BeanstalkdConnection.MOST_PIPELINED) {
          int end = Math.min(all.size(), first + BeanstalkdConnection.MOST_PIPELINED);
          List<Integer> chosen = all.subList(first, end);
          connection.call(open -> put(open, sends, chosen, delaySeconds, results));
        }
      }
    } catch (BrokerException e) {
      SendResult unknown = new SendResult.Unknown(requireNonNull(e.getMessage()));
      Arrays.setAll(results, i -> Objects.requireNonNullElse(results[i], unknown));
    }
    return Arrays.asList(results);
  }

  /** Puts the chosen sends, which share a destination, and fills in their results. */
  private static SendResult[] put(
      BeanstalkdConnection open,
      List<Send> sends,
      List<Integer> chosen,
      long delaySeconds,
      SendResult[] results)
      throws IOException {
    Tube tube = Tube.of(sends.get(chosen.get(0)).destination());
    open.use(tube);
    for (int i : chosen) {
      BeanstalkdJob job = BeanstalkdJob.of(sends.get(i).message());
      MessageEdit revision = sends.get(i).revision();
      open.put(
          revision == null ? job : job.withBody(revision.body()),
          tube.buried() ? NEVER_SECONDS : delaySeconds);
    }
    List<BeanstalkdConnection.Reply> replies = new ArrayList<>(chosen.size());
    while (replies.size() < chosen.size()) {
      replies.add(open.reply());
    }
    for (int n = 0; n < replies.size(); n++) {
      int i = chosen.get(n);
      BeanstalkdConnection.Reply reply = replies.get(n);
      if (tube.buried()
          && reply.is("INSERTED")
          && !open.bury(reply.id(), BeanstalkdJob.of(sends.get(i).message()).priority())) {
        throw new ProtocolException("another client took a job before it was buried");
      }
      results[i] = result(open, reply);
    }
    return results;
  }

  public boolean hasDelayed(Tube tube) {
    return connection.call(
        open -> {
          BeanstalkdStats stats = open.stats("stats-tube " + tube.name());
          return stats != null && stats.number("current-jobs-delayed") > 0;
        });
  }

  private static SendResult result(BeanstalkdConnection open, BeanstalkdConnection.Reply reply)
      throws IOException {
    reply.require("INSERTED", "JOB_TOO_BIG", "DRAINING", "OUT_OF_MEMORY", "BURIED");
    if (reply.is("INSERTED")) {
      return new SendResult.Confirmed(Long.toString(reply.id()));
    }
    if (reply.is("JOB_TOO_BIG")) {
      return new SendResult.Unfit("the job is larger than beanstalkd's -z allows");
    }
    if (reply.is("DRAINING")) {
      return new SendResult.Refused("beanstalkd is draining");
    }
    // BURIED means stored where no worker would find it, so delete it and report a refusal.
    if (reply.is("BURIED")) {
      open.ask("delete " + reply.id()).require("DELETED");
    }
    return new SendResult.Refused("beanstalkd is out of memory or disk");
  }

  @Override
  public void close() {
    connection.close();
  }
}
