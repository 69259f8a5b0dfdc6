package dev.turnout.brokers.beanstalkd.client;

import static java.util.Objects.requireNonNull;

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
import org.jspecify.annotations.Nullable;

/** Puts jobs over a connection of its own, which it opens again after a failure. */
public final class BeanstalkdProducer implements AutoCloseable {
  /** A delay that never ends. It keeps workers from a job between its put and its burial. */
  public static final long NEVER_SECONDS = Integer.MAX_VALUE;

  private final Url.Host server;
  private @Nullable BeanstalkdConnection connection;
  private @Nullable String using;

  public BeanstalkdProducer(Url.Host server) {
    this.server = server;
  }

  /** Never fails. Keeps the order within each destination. */
  public List<SendResult> put(List<Send> sends, long delaySeconds) {
    SendResult[] results = new SendResult[sends.size()];
    Map<QueueRef, List<Integer>> byQueue = new LinkedHashMap<>();
    for (int i = 0; i < results.length; i++) {
      byQueue.computeIfAbsent(sends.get(i).destination(), queue -> new ArrayList<>()).add(i);
    }
    try {
      for (Map.Entry<QueueRef, List<Integer>> each : byQueue.entrySet()) {
        List<Integer> all = each.getValue();
        for (int first = 0; first < all.size(); first += BeanstalkdConnection.MOST_PIPELINED) {
          int end = Math.min(all.size(), first + BeanstalkdConnection.MOST_PIPELINED);
          put(Tube.of(each.getKey()), sends, all.subList(first, end), delaySeconds, results);
        }
      }
    } catch (IOException e) {
      close();
      SendResult unknown =
          new SendResult.Unknown(
              requireNonNull(BeanstalkdConnection.failure(server, e).getMessage()));
      Arrays.setAll(results, i -> Objects.requireNonNullElse(results[i], unknown));
    }
    return Arrays.asList(results);
  }

  private void put(
      Tube tube, List<Send> sends, List<Integer> chosen, long delaySeconds, SendResult[] results)
      throws IOException {
    BeanstalkdConnection open = use(tube);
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
  }

  public boolean hasDelayed(Tube tube) {
    try {
      BeanstalkdStats stats = connected().stats("stats-tube " + tube.name());
      return stats != null && stats.number("current-jobs-delayed") > 0;
    } catch (IOException e) {
      close();
      throw BeanstalkdConnection.failure(server, e);
    }
  }

  /** Waits for the answer: puts behind a {@code use} that failed would land in another tube. */
  private BeanstalkdConnection use(Tube tube) throws IOException {
    BeanstalkdConnection open = connected();
    if (!tube.name().equals(using)) {
      open.ask("use " + tube.name()).require("USING");
      using = tube.name();
    }
    return open;
  }

  private BeanstalkdConnection connected() throws IOException {
    if (connection != null && connection.isStale()) {
      close();
    }
    if (connection == null) {
      connection = new BeanstalkdConnection(server);
    }
    return connection;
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
    if (connection != null) {
      connection.close();
    }
    connection = null;
    using = null;
  }
}
