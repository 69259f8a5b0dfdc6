package dev.turnout.brokers.beanstalkd.inspection;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdConnection;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdStats;
import dev.turnout.brokers.inspection.Finding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The warnings of {@code check} for beanstalkd, where a tube can never be missing. */
public final class BeanstalkdRouteCheck {
  private BeanstalkdRouteCheck() {}

  public static List<Finding> findings(BeanstalkdConnection connection, Topology topology)
      throws IOException {
    List<Finding> findings = new ArrayList<>();
    BiConsumer<QueueRef, String> warn =
        (queue, text) -> findings.add(new Finding(Finding.Kind.WARNING, queue, text));
    QueueRef source = topology.source();
    BeanstalkdStats server = connection.serverStats();
    if (server.number("binlog-current-index") == 0) {
      warn.accept(
          source,
          "beanstalkd keeps jobs only in memory, so its restart loses them. Start it with -b DIR -f0.");
    }
    if ("true".equals(server.find("draining"))) {
      warn.accept(
          source, "beanstalkd is draining and takes no job, so nothing can be routed. Restart it.");
    }
    for (QueueRef queue :
        Stream.concat(Stream.of(source), topology.destinations().stream()).toList()) {
      String name = queue.name();
      BeanstalkdStats tube = connection.stats("stats-tube " + name);
      if (tube != null && tube.number("pause-time-left") > 0) {
        warn.accept(queue, "The tube " + name + " is paused, so its jobs wait.");
      }
      if (!queue.equals(source)) {
        if (tube == null || tube.number("current-watching") == 0) {
          warn.accept(
              queue,
              "No worker watches the tube "
                  + name
                  + ". Check its spelling, and start its workers.");
        }
      } else if (tube == null) {
        warn.accept(queue, "The tube " + name + " has no job and no client. Check its spelling.");
      } else if (tube.number("current-jobs-buried") > 0) {
        warn.accept(
            queue,
            "The tube " + name + " has buried jobs, which are not routed until they are kicked.");
      }
    }
    return findings;
  }
}
