package dev.turnout.brokers.beanstalkd.intake;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdConnection;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdJob;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdProducer;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdReservations;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdReservations.ReservedJob;
import dev.turnout.brokers.beanstalkd.client.Tube;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.connections.Url;
import dev.turnout.messages.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A worker's access to a tube. A claim is a reservation, which ends with its connection. */
public final class BeanstalkdIntake implements Intake {
  private final Url.Host server;
  private final WorkerSpec spec;
  private final BeanstalkdProducer producer;
  private @Nullable BeanstalkdReservations reservations;

  private interface Step<T> {
    T apply(BeanstalkdReservations open) throws IOException;
  }

  public BeanstalkdIntake(Url.Host server, WorkerSpec spec) {
    this.server = server;
    this.spec = spec;
    producer = new BeanstalkdProducer(server);
  }

  @Override
  public void open() {
    connected(open -> true);
  }

  @Override
  public List<Claim> take(int most, Duration wait) {
    keepAlive();
    return connected(
        open -> {
          open.reserve(most, wait);
          return open.take().stream().<Claim>map(Reservation::new).toList();
        });
  }

  @Override
  public @Nullable String shadowMark(List<Claim> taken) {
    Tube mark = Tube.of(spec.queue()).shadowMark();
    return producer.hasDelayed(mark) ? "the delayed jobs of tube " + mark.name() : null;
  }

  @Override
  public void keepAlive() {
    connected(
        open -> {
          open.collect(Duration.ZERO);
          open.touch();
          return true;
        });
  }

  @Override
  public boolean supportsDelayedRetry() {
    return true;
  }

  @Override
  public List<Settlement> settle(List<Settlement> settlements) {
    // A dead letter must not be stored for a job that a broken connection has given back.
    keepAlive();
    return connected(
        open -> {
          List<ReservedJob> finished = new ArrayList<>();
          Map<ReservedJob, Long> retries = new LinkedHashMap<>();
          List<Settlement> later = new ArrayList<>();
          for (Settlement settlement : settlements) {
            ReservedJob held = ((Reservation) settlement.claim()).held;
            if (!open.holds(held)) {
              continue;
            }
            if (settlement instanceof Settlement.Retry retry) {
              retries.put(held, retry.delay().plusNanos(999_999_999).toSeconds());
            } else if (settlement instanceof Settlement.Bury bury
                && !bury(held.job, bury.marks())) {
              later.add(bury);
            } else {
              finished.add(held);
            }
          }
          open.release(retries);
          if (!finished.isEmpty()) {
            open.delete(finished);
          }
          return later;
        });
  }

  /** Stores a dead letter, without the marks if they would make it too large for the server. */
  private boolean bury(BeanstalkdJob job, FailureMarks marks) {
    SendResult result = put(job.withBody(marks.markBody(job.body())));
    return (result instanceof SendResult.Unfit ? put(job) : result) instanceof SendResult.Confirmed;
  }

  private SendResult put(BeanstalkdJob letter) {
    return producer.put(List.of(new Send(letter, requireNonNull(spec.dlq()))), 0).get(0);
  }

  private <T> T connected(Step<T> step) {
    try {
      if (reservations == null) {
        // No limits here: the worker never asks for more jobs than its own capacity.
        reservations =
            new BeanstalkdReservations(
                server, Tube.of(spec.queue()), Integer.MAX_VALUE, Long.MAX_VALUE);
      }
      return step.apply(reservations);
    } catch (IOException e) {
      close();
      throw BeanstalkdConnection.failure(server, e);
    }
  }

  @Override
  public void close() {
    producer.close();
    if (reservations != null) {
      reservations.close();
      reservations = null;
    }
  }

  private record Reservation(ReservedJob held) implements Claim {

    @Override
    public Message message() {
      return held.job;
    }

    @Override
    public int attempt() {
      return (int) held.reserves;
    }

    /** Not permanent: a server without a log numbers from 1 again when it restarts. */
    @Override
    public String destinationId() {
      return Long.toString(held.job.id());
    }

    @Override
    public boolean isLost() {
      return held.isLost();
    }
  }
}
