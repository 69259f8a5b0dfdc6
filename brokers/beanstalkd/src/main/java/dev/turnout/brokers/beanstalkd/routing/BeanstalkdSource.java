package dev.turnout.brokers.beanstalkd.routing;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdConnection;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdJob;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdProducer;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdReservations;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdReservations.ReservedJob;
import dev.turnout.brokers.beanstalkd.client.Tube;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Source;
import dev.turnout.common.HeapBudget;
import dev.turnout.connections.Url;
import dev.turnout.messages.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Routes a tube at least once: reserves jobs, puts them elsewhere, and deletes them on settle. */
public final class BeanstalkdSource implements Source {
  private static final Logger LOG = LoggerFactory.getLogger(BeanstalkdSource.class);
  private static final int MOST_JOBS = 512;
  private static final int MOST_BYTES = 16 << 20;

  private final Url.Host server;
  private final Tube tube;
  private final boolean inOrder;
  private final BeanstalkdReservations reservations;
  private final BeanstalkdProducer producer;
  private boolean stopped;

  public BeanstalkdSource(Url.Host server, Tube tube, boolean inOrder) throws IOException {
    this.inOrder = inOrder;
    this.server = server;
    this.tube = tube;
    reservations =
        new BeanstalkdReservations(server, tube, MOST_JOBS, HeapBudget.bound(MOST_BYTES));
    producer = new BeanstalkdProducer(server);
  }

  @Override
  public @Nullable Batch fetch(Duration wait) {
    hold();
    try {
      if (!stopped) {
        reservations.reserve(MOST_JOBS, wait);
      }
    } catch (IOException e) {
      throw BeanstalkdConnection.failure(server, e);
    }
    List<ReservedJob> jobs = reservations.take();
    return jobs.isEmpty() ? null : new ReservedBatch(jobs);
  }

  @Override
  public void hold() {
    try {
      reservations.collect(Duration.ZERO);
      reservations.touch();
    } catch (IOException e) {
      throw BeanstalkdConnection.failure(server, e);
    }
  }

  @Override
  public void stop() {
    stopped = true;
  }

  @Override
  public void close() {
    producer.close();
    reservations.close();
  }

  private final class ReservedBatch implements Batch {
    private final List<Message> messages;

    /** The jobs to delete on settling, by id: all but those reported as gone. */
    private final Map<Long, ReservedJob> ours = new LinkedHashMap<>();

    ReservedBatch(List<ReservedJob> jobs) {
      messages = jobs.stream().<Message>map(one -> one.job).toList();
      jobs.forEach(one -> ours.put(one.job.id(), one));
    }

    @Override
    public List<Message> messages() {
      return messages;
    }

    @Override
    public CompletableFuture<List<SendResult>> send(List<Send> sends) {
      try {
        reservations.touch();
      } catch (IOException e) {
        return CompletableFuture.failedFuture(BeanstalkdConnection.failure(server, e));
      }
      sends.forEach(
          send ->
              ours.computeIfPresent(id(send), (id, one) -> reservations.holds(one) ? one : null));
      if (inOrder && !sends.stream().allMatch(this::isOurs)) {
        return CompletableFuture.failedFuture(
            new BrokerException(
                "A job of %s outlived its TTR, so the later ones go back with it to keep the order."
                    .formatted(tube.name())));
      }
      Iterator<SendResult> results =
          producer.put(sends.stream().filter(this::isOurs).toList(), 0).iterator();
      return CompletableFuture.completedFuture(
          sends.stream().map(send -> isOurs(send) ? results.next() : SendResult.GONE).toList());
    }

    private boolean isOurs(Send send) {
      return ours.containsKey(id(send));
    }

    private static long id(Send send) {
      return ((BeanstalkdJob) send.message()).id();
    }

    @Override
    public CompletableFuture<Boolean> settle() {
      try {
        int taken = reservations.delete(List.copyOf(ours.values()));
        if (taken > 0) {
          LOG.warn(
              "{} jobs of {} outlived their TTR and went to another consumer too.",
              taken,
              tube.name());
        }
        return CompletableFuture.completedFuture(true);
      } catch (IOException e) {
        return CompletableFuture.failedFuture(BeanstalkdConnection.failure(server, e));
      }
    }
  }
}
