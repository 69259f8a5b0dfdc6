package dev.turnout.brokers.beanstalkd.inspection;

import dev.turnout.brokers.beanstalkd.client.BeanstalkdConnection;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdStats;
import dev.turnout.brokers.beanstalkd.client.Tube;
import dev.turnout.brokers.inspection.QueueState;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads tubes' depth and age without reserving a job. One thread uses it at a time. */
public final class BeanstalkdQueueInspector {
  private static final QueueState EMPTY = new QueueState(0L, 0L, 0L, 0, Duration.ZERO);

  private final Map<Tube, Sighting> heads = new HashMap<>();

  /** When a job was first seen at the front of its tube with this count of reserves. */
  private record Sighting(long id, long reserves, long nanos) {}

  public QueueState probe(BeanstalkdConnection connection, Tube tube) throws IOException {
    BeanstalkdStats stats = connection.stats("stats-tube " + tube.name());
    if (stats == null) {
      // A tube exists only while it has a job or a client.
      return EMPTY;
    }
    if (tube.buried()) {
      long buried = stats.number("current-jobs-buried");
      return new QueueState(buried, 0L, 0L, 0, buried == 0 ? Duration.ZERO : null);
    }
    long ready = stats.number("current-jobs-ready");
    return new QueueState(
        ready,
        stats.number("current-jobs-delayed"),
        stats.number("current-jobs-reserved"),
        (int) stats.number("current-watching"),
        ready == 0 ? Duration.ZERO : age(connection, tube));
  }

  private @Nullable Duration age(BeanstalkdConnection connection, Tube tube) throws IOException {
    connection.use(tube);
    BeanstalkdConnection.Reply head = connection.ask("peek-ready").require("FOUND", "NOT_FOUND");
    if (head.is("NOT_FOUND")) {
      return Duration.ZERO;
    }
    connection.skipData(head);
    BeanstalkdStats job = connection.stats("stats-job " + head.id());
    if (job == null) {
      return null;
    }
    if (job.number("releases") + job.number("timeouts") + job.number("kicks") == 0) {
      return Duration.ofSeconds(Math.max(0, job.number("age") - job.number("delay")));
    }
    // The age of a job that came back includes its earlier attempts and their delays.
    Sighting now = new Sighting(head.id(), job.number("reserves"), System.nanoTime());
    Sighting first = heads.get(tube);
    if (first == null || first.id() != now.id() || first.reserves() != now.reserves()) {
      heads.put(tube, now);
      return null;
    }
    return Duration.ofNanos(now.nanos() - first.nanos());
  }
}
