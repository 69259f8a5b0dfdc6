package dev.turnout.brokers.redis;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.Claim;
import dev.turnout.brokers.Finding;
import dev.turnout.brokers.Intake;
import dev.turnout.brokers.PollingClaims;
import dev.turnout.brokers.SendResult;
import dev.turnout.brokers.Settlement;
import dev.turnout.brokers.WorkerSpec;
import dev.turnout.messages.Message;
import io.vertx.redis.client.Command;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A worker's access to a queue. Each take moves jobs into its {@link Loans} atomically. */
final class RedisIntake implements Intake {
  private static final Logger LOG = LoggerFactory.getLogger(RedisIntake.class);

  private final RedisSettings settings;
  private final WorkerSpec spec;
  private final Structure structure;
  private final Link link;
  private final Loans loans;
  private final Runnable chores;
  private final PollingClaims looks;
  private final String name = UUID.randomUUID().toString();
  private final Map<String, Lease> leases = new LinkedHashMap<>();
  private long takes;
  private boolean markedAtTake;
  private long renewedAt = System.nanoTime();

  RedisIntake(RedisSettings settings, WorkerSpec spec) {
    this.settings = settings;
    this.spec = spec;
    structure = Structure.of(settings);
    link = new Link(settings.endpoint());
    loans = structure.loans(link, spec.queue());
    chores = structure.chores(link, spec.queue());
    looks = new PollingClaims(settings.poll());
  }

  @Override
  public void open() {
    structure.enlist(link, spec.queue());
    for (Finding finding : new LinkedHashSet<>(new RedisCheck(settings, structure, link).run())) {
      if (finding.kind() == Finding.Kind.UNUSABLE) {
        throw BrokerException.needsOperator(finding.text(), null);
      }
      LOG.warn("{}", finding.text());
    }
  }

  @Override
  public List<Claim> take(int most, Duration wait) {
    return looks.take(this, wait, () -> look(most));
  }

  private List<Claim> look(int most) {
    long start = System.nanoTime();
    chores.run();
    List<Claim> claims = new ArrayList<>();
    // Tokens sort in the order taken, so jobs whose leases end together come back in order.
    String tokenStart = name + "-" + HexFormat.of().toHexDigits(takes++);
    try {
      Loans.Taken taken = loans.take(most, spec.lease(), tokenStart);
      markedAtTake = taken.marked();
      for (Loans.Loan loan : taken.loans()) {
        Lease lease = new Lease(loan, start + spec.lease().toNanos());
        leases.put(loan.token(), lease);
        claims.add(lease);
      }
    } catch (BrokerException e) {
      if (!Failures.code(e).equals("NOGROUP")) {
        throw e;
      }
      structure.enlist(link, spec.queue());
    }
    return claims;
  }

  @Override
  public @Nullable String shadowMark(List<Claim> taken) {
    String key = settings.shadowMark(spec.queue());
    boolean marked = taken.isEmpty() ? link.call(Command.EXISTS, key).toLong() > 0 : markedAtTake;
    return marked ? "the key " + key : null;
  }

  @Override
  public void keep() {
    long start = System.nanoTime();
    if (start - renewedAt < spec.lease().toNanos() / 4) {
      return;
    }
    leases.values().removeIf(Lease::isLost);
    if (!leases.isEmpty()) {
      for (String token : loans.renew(leases.keySet(), spec.lease())) {
        requireNonNull(leases.remove(token)).lost = true;
      }
      leases.values().forEach(lease -> lease.endsAt = start + spec.lease().toNanos());
    }
    renewedAt = start;
  }

  @Override
  public boolean delays() {
    return true;
  }

  @Override
  public List<Settlement> settle(List<Settlement> settlements) {
    List<String> finished = new ArrayList<>();
    Map<String, Duration> retries = new LinkedHashMap<>();
    List<Settlement.Bury> burials = new ArrayList<>();
    for (Settlement settlement : settlements) {
      String token = token(settlement);
      if (!leases.containsKey(token) || settlement.claim().isLost()) {
        continue;
      }
      if (settlement instanceof Settlement.Retry retry) {
        retries.put(token, retry.delay());
      } else if (settlement instanceof Settlement.Bury bury) {
        burials.add(bury);
      } else {
        finished.add(token);
      }
    }
    List<Settlement> later = bury(burials, finished);
    if (!finished.isEmpty() || !retries.isEmpty()) {
      loans.settle(finished, retries);
      finished.forEach(leases::remove);
      retries.keySet().forEach(leases::remove);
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
        new RedisSink(link, structure, requireNonNull(spec.dlq()), message -> message)
            .send(letters)
            .join();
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
    return ((Lease) settlement.claim()).loan.token();
  }

  @Override
  public void close() {
    try (link) {
      if (!leases.isEmpty()) {
        loans.giveBack(leases.keySet());
      }
    } catch (BrokerException e) {
      LOG.warn("{} jobs come back only when their leases end. {}", leases.size(), e.getMessage());
    }
    leases.clear();
  }

  private static final class Lease implements Claim {
    final Loans.Loan loan;
    volatile long endsAt;
    volatile boolean lost;

    Lease(Loans.Loan loan, long endsAt) {
      this.loan = loan;
      this.endsAt = endsAt;
    }

    @Override
    public Message message() {
      return loan.message();
    }

    @Override
    public int attempt() {
      return loan.attempt();
    }

    @Override
    public @Nullable String destinationId() {
      return loan.message() instanceof StreamEntry entry ? entry.id() : null;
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
