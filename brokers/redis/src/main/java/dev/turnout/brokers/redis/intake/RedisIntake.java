package dev.turnout.brokers.redis.intake;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.Poller;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.redis.RedisSettings;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.redis.client.RedisErrors;
import dev.turnout.brokers.redis.client.StreamEntry;
import dev.turnout.brokers.redis.inspection.RedisRouteCheck;
import dev.turnout.brokers.redis.inspection.UnreadKeySearch;
import dev.turnout.brokers.redis.routing.RedisSink;
import dev.turnout.brokers.redis.routing.RedisStructure;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.messages.Message;
import io.vertx.redis.client.Command;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A worker's access to a queue. Each take moves jobs into its {@link LeasedJobs} atomically. */
public final class RedisIntake implements Intake {
  private static final Logger LOG = LoggerFactory.getLogger(RedisIntake.class);

  private final RedisSettings settings;
  private final WorkerSpec spec;
  private final RedisStructure structure;
  private final RedisConnection connection;
  private final LeasedJobs leasedJobs;
  private final Runnable beforePoll;
  private final Poller poller;
  private final HorizonRecords horizon;
  private final String name = UUID.randomUUID().toString();
  private final Map<String, Lease> leases = new LinkedHashMap<>();
  private long takes;
  private boolean markedAtTake;
  private long renewedAt = System.nanoTime();

  public RedisIntake(RedisSettings settings, WorkerSpec spec) {
    this.settings = settings;
    this.spec = spec;
    connection = new RedisConnection(settings.endpoint());
    structure = RedisStructure.of(settings, connection);
    leasedJobs = structure.leasedJobs(spec.queue());
    beforePoll = structure.beforePoll(spec.queue());
    poller = Poller.forWorker(settings.poll());
    horizon = new HorizonRecords(settings, spec);
  }

  @Override
  public void open() {
    structure.prepareForWorker(spec.queue());
    for (Finding finding :
        new LinkedHashSet<>(new RedisRouteCheck(structure, new UnreadKeySearch(structure)).run())) {
      if (finding.kind() == Finding.Kind.UNUSABLE) {
        throw BrokerException.needsOperator(finding.text(), null);
      }
      LOG.warn("{}", finding.text());
    }
  }

  @Override
  public List<Claim> take(int most, Duration wait) {
    return poller.take(this, wait, () -> claimNext(most));
  }

  private List<Claim> claimNext(int most) {
    long start = System.nanoTime();
    beforePoll.run();
    List<Claim> claims = new ArrayList<>();
    // Tokens sort in the order taken, so jobs whose leases end together come back in order.
    String tokenStart = name + "-" + HexFormat.of().toHexDigits(takes++);
    try {
      LeasedJobs.Taken taken = leasedJobs.take(most, spec.lease(), tokenStart);
      markedAtTake = taken.marked();
      for (LeasedJobs.LeasedJob job : taken.jobs()) {
        Lease lease = new Lease(job, start + spec.lease().toNanos());
        leases.put(job.token(), lease);
        claims.add(lease);
      }
    } catch (BrokerException e) {
      if (!RedisErrors.code(e).equals("NOGROUP")) {
        throw e;
      }
      structure.prepareForWorker(spec.queue());
    }
    return claims;
  }

  @Override
  public @Nullable String shadowMark(List<Claim> taken) {
    String key = settings.shadowMark(spec.queue());
    boolean marked =
        taken.isEmpty() ? connection.call(Command.EXISTS, key).toLong() > 0 : markedAtTake;
    return marked ? "the key " + key : null;
  }

  @Override
  public void keepAlive() {
    long start = System.nanoTime();
    if (start - renewedAt < spec.lease().toNanos() / 4) {
      return;
    }
    leases.values().removeIf(Lease::isLost);
    if (!leases.isEmpty()) {
      for (String token : leasedJobs.renew(leases.keySet(), spec.lease())) {
        requireNonNull(leases.remove(token)).lost = true;
      }
      leases.values().forEach(lease -> lease.endsAt = start + spec.lease().toNanos());
    }
    renewedAt = start;
  }

  @Override
  public boolean supportsDelayedRetry() {
    return true;
  }

  @Override
  public boolean supportsUnrunRetry() {
    return true;
  }

  @Override
  public List<Settlement> settle(List<Settlement> settlements) {
    List<String> finished = new ArrayList<>();
    Map<String, Settlement.Retry> retries = new LinkedHashMap<>();
    List<Settlement.Bury> burials = new ArrayList<>();
    for (Settlement settlement : settlements) {
      String token = token(settlement);
      if (!leases.containsKey(token) || settlement.claim().isLost()) {
        continue;
      }
      if (settlement instanceof Settlement.Retry retry) {
        retries.put(token, retry);
      } else if (settlement instanceof Settlement.Bury bury) {
        burials.add(bury);
      } else {
        finished.add(token);
      }
    }
    List<Settlement> later = bury(burials, finished);
    if (!finished.isEmpty() || !retries.isEmpty()) {
      leasedJobs.settle(finished, retries);
      finished.forEach(leases::remove);
      retries.keySet().forEach(leases::remove);
      Set<String> ended = Set.copyOf(finished);
      horizon.update(settlements.stream().filter(one -> ended.contains(token(one))).toList());
    }
    return later;
  }

  /** Stores dead letters. Confirmed ones join {@code finished}; the rest are returned. */
  private List<Settlement> bury(List<Settlement.Bury> burials, List<String> finished) {
    if (burials.isEmpty()) {
      return List.of();
    }
    List<Message> letters =
        burials.stream().map(one -> structure.marked(one.claim().message(), one.marks())).toList();
    List<SendResult> results =
        new RedisSink(structure, requireNonNull(spec.dlq()), false).send(letters).join();
    List<Settlement> later = new ArrayList<>();
    for (int i = 0; i < results.size(); i++) {
      if (results.get(i) instanceof SendResult.Confirmed) {
        // If the removal fails, let the job be redelivered: a failover may have lost its letter.
        leases.remove(token(burials.get(i)));
        finished.add(token(burials.get(i)));
      } else {
        later.add(burials.get(i));
      }
    }
    return later;
  }

  private static String token(Settlement settlement) {
    return ((Lease) settlement.claim()).job.token();
  }

  @Override
  public void close() {
    try (connection;
        horizon) {
      if (!leases.isEmpty()) {
        leasedJobs.giveBack(leases.keySet());
      }
    } catch (BrokerException e) {
      LOG.warn("{} jobs come back only when their leases end. {}", leases.size(), e.getMessage());
    }
    leases.clear();
  }

  private static final class Lease implements Claim {
    final LeasedJobs.LeasedJob job;
    volatile long endsAt;
    volatile boolean lost;

    Lease(LeasedJobs.LeasedJob job, long endsAt) {
      this.job = job;
      this.endsAt = endsAt;
    }

    @Override
    public Message message() {
      return job.message();
    }

    @Override
    public int attempt() {
      return job.attempt();
    }

    @Override
    public @Nullable String destinationId() {
      return job.message() instanceof StreamEntry entry ? entry.id() : null;
    }

    @Override
    public @Nullable String permanentId() {
      return destinationId();
    }

    @Override
    public boolean isLost() {
      if (System.nanoTime() - endsAt >= 0) {
        lost = true;
      }
      return lost;
    }
  }
}
