package dev.turnout.brokers.beanstalkd.routing;

import dev.turnout.brokers.beanstalkd.client.BeanstalkdConnection;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdJob;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdProducer;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdStats;
import dev.turnout.brokers.beanstalkd.client.Tube;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Source;
import dev.turnout.connections.Url;
import dev.turnout.messages.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Reads a tube's backlog for reclaim. Ready jobs come in batches. Delayed jobs and those of a
 * paused tube come one at a time, because a reserve skips them and a peek shows only the next.
 */
public final class BeanstalkdBacklog implements Source {
  /**
   * A delayed job is reserved for its move only if it is due this soon, when a worker could take it
   * meanwhile. Reserving has a cost: the job becomes ready at once if the connection breaks.
   */
  private static final long SOON_SECONDS = 30;

  private final Url.Host server;
  private final BeanstalkdSource ready;
  private final BeanstalkdConnection connection;
  private final BeanstalkdProducer producer;
  private boolean stopped;
  private boolean peekedBatchOpen;

  public BeanstalkdBacklog(Url.Host server, Tube tube, boolean inOrder) throws IOException {
    this.server = server;
    connection = BeanstalkdConnection.using(server, tube);
    try {
      ready = new BeanstalkdSource(server, tube, inOrder);
    } catch (IOException e) {
      connection.close();
      throw e;
    }
    producer = new BeanstalkdProducer(server);
  }

  @Override
  public @Nullable Batch fetch(Duration wait) {
    if (peekedBatchOpen) {
      hold();
      return null;
    }
    Batch batch = ready.fetch(Duration.ZERO);
    if (batch != null || stopped) {
      return batch;
    }
    try {
      for (String command : List.of("peek-ready", "peek-delayed")) {
        BeanstalkdConnection.JobWithStats found = connection.peek(command);
        if (found != null && !isUnfinishedBurial(found)) {
          peekedBatchOpen = true;
          return new PeekedBatch(found.job());
        }
      }
    } catch (IOException e) {
      throw BeanstalkdConnection.failure(server, e);
    }
    return ready.fetch(wait);
  }

  /**
   * Whether the job is a dead letter that was put but not yet buried. An old one is deleted: its
   * worker died, and so never deleted the original.
   */
  private boolean isUnfinishedBurial(BeanstalkdConnection.JobWithStats found) throws IOException {
    if (found.stats().number("delay") != BeanstalkdProducer.NEVER_SECONDS) {
      return false;
    }
    if (found.stats().number("age") > SOON_SECONDS) {
      connection.delete(found.job().id());
    }
    return true;
  }

  @Override
  public void hold() {
    ready.hold();
  }

  @Override
  public void stop() {
    stopped = true;
    ready.stop();
  }

  @Override
  public void close() {
    producer.close();
    connection.close();
    ready.close();
  }

  /** A batch of one job that was only peeked at, so it stays in its tube until it is sent. */
  private final class PeekedBatch implements Batch {
    private final BeanstalkdJob job;
    private boolean left;

    PeekedBatch(BeanstalkdJob job) {
      this.job = job;
    }

    @Override
    public List<Message> messages() {
      return List.of(job);
    }

    @Override
    public CompletableFuture<List<SendResult>> send(List<Send> sends) {
      try {
        List<SendResult> results = sends.isEmpty() ? List.of() : List.of(move(sends.get(0)));
        return CompletableFuture.completedFuture(results);
      } catch (IOException e) {
        return CompletableFuture.failedFuture(BeanstalkdConnection.failure(server, e));
      }
    }

    private SendResult move(Send send) throws IOException {
      BeanstalkdStats stats = connection.stats("stats-job " + job.id());
      boolean delayed = stats != null && "delayed".equals(stats.find("state"));
      if (stats == null || (!delayed && !"ready".equals(stats.find("state")))) {
        left = true;
        return SendResult.GONE;
      }
      // The server rounds the time left down.
      long delay = delayed ? stats.number("time-left") + 1 : 0;
      boolean reserve = delay <= SOON_SECONDS;
      if (reserve && !connection.reserveJob(job.id())) {
        left = true;
        return SendResult.GONE;
      }
      SendResult result = producer.put(List.of(send), delay).get(0);
      if (result instanceof SendResult.Confirmed) {
        delete();
      } else if (reserve) {
        connection.ask(job.release(delay)).require("RELEASED", "NOT_FOUND");
      }
      return result;
    }

    private void delete() throws IOException {
      connection.delete(job.id());
      left = true;
    }

    @Override
    public CompletableFuture<Boolean> settle() {
      peekedBatchOpen = false;
      try {
        if (!left) {
          delete();
        }
        return CompletableFuture.completedFuture(true);
      } catch (IOException e) {
        return CompletableFuture.failedFuture(BeanstalkdConnection.failure(server, e));
      }
    }
  }
}
