package dev.turnout.brokers.sqs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.Claim;
import dev.turnout.brokers.Intake;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Send;
import dev.turnout.brokers.SendLog;
import dev.turnout.brokers.SendResult;
import dev.turnout.brokers.Settlement;
import dev.turnout.brokers.ShadowMark;
import dev.turnout.brokers.WorkerSpec;
import dev.turnout.messages.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Gives a worker its jobs from a queue. A retry stays in the queue, hidden until it is due. */
final class SqsIntake implements Intake {
  private static final Duration BURY_WAIT = Duration.ofMillis(500);
  private static final int MOST_SENDS = 16;

  private final SqsSettings settings;
  private final WorkerSpec spec;
  private final Map<Claim, CompletableFuture<Boolean>> burying = new HashMap<>();
  private @Nullable Session session;

  private record Session(
      Clients clients, Leases leases, Receiver receiver, Sender sender, ShadowTag tag) {}

  SqsIntake(SqsSettings settings, WorkerSpec spec) {
    this.settings = settings;
    this.spec = spec;
  }

  @Override
  public void open() {
    Clients clients = new Clients(settings);
    try {
      Queues queues = new Queues(clients.general());
      verify(queues, new Permissions(clients.general(), queues));
      String url = queues.url(spec.queue());
      Leases leases =
          new Leases(
              new Receipts(clients.general(), url),
              spec.queue(),
              settings.visibility(),
              /* expiring= */ true);

      Receiver receiver =
          new Receiver(
              clients.general(),
              spec.queue(),
              url,
              settings.visibility(),
              leases,
              Receiver.Appetite.of(spec));
      leases.onRoom(receiver::proceed);
      session =
          new Session(
              clients,
              leases,
              receiver,
              new Sender(clients, queue -> new SendLog(), MOST_SENDS),
              new ShadowTag(clients.general(), spec.queue()));
    } catch (RuntimeException e) {
      clients.close();
      throw e;
    }
  }

  private void verify(Queues queues, Permissions permissions) {
    for (QueueRef queue : spec.topology().all()) {
      if (queues.facts(queue) == null) {
        throw BrokerException.needsOperator(settings.missing(queue), null);
      }
    }
    List<String> lacking = new ArrayList<>(permissions.toConsume(spec.queue()));
    if (spec.dlq() != null) {
      lacking.addAll(permissions.toSend(spec.dlq()));
    }
    if (!lacking.isEmpty()) {
      throw BrokerException.needsOperator(String.join(" ", lacking), null);
    }
  }

  @Override
  public List<Claim> take(int most, Duration wait) {
    Session current = requireNonNull(session);
    current.leases().keepUp();
    return current.receiver().claim(most, wait).stream()
        .<Claim>map(lease -> new Held(current.leases(), lease, QueueNames.isFifo(spec.queue())))
        .toList();
  }

  @Override
  public @Nullable String shadowMark(List<Claim> taken) {
    String mark = ShadowMark.inHeaders(taken, QueueNames.bare(spec.queue()));
    return mark == null && taken.stream().map(Claim::message).anyMatch(Marking::isFull)
        ? requireNonNull(session).tag().find()
        : mark;
  }

  @Override
  public void keep() {
    Session current = requireNonNull(session);
    current.receiver().hold();
    current.leases().keepUp();
  }

  /** Not on a FIFO queue, which would give the group's later messages to another worker. */
  @Override
  public boolean delays() {
    return !QueueNames.isFifo(spec.queue());
  }

  @Override
  public List<Settlement> settle(List<Settlement> settlements) {
    Session current = requireNonNull(session);
    List<Lease> done = new ArrayList<>();
    List<Settlement.Bury> letters = new ArrayList<>();
    for (Settlement settlement : settlements) {
      Held held = (Held) settlement.claim();
      if (settlement instanceof Settlement.Retry retry) {
        current.leases().postpone(held.lease, retry.delay());
      } else if (!(settlement instanceof Settlement.Bury bury)) {
        done.add(held.lease);
      } else if (current.leases().isOpen(held.lease)) {
        letters.add(bury);
      }
    }
    current.leases().settle(done);
    return bury(current, letters);
  }

  private List<Settlement> bury(Session current, List<Settlement.Bury> letters) {
    burying.keySet().removeIf(Claim::isLost);
    List<CompletableFuture<Boolean>> started = new ArrayList<>();
    for (Settlement.Bury letter : letters) {
      if (!burying.containsKey(letter.claim())) {
        Lease lease = ((Held) letter.claim()).lease;
        // Delete the original once the letter is stored, so that closing does not requeue it too.
        CompletableFuture<Boolean> stored =
            store(current.sender(), Marking.forms(lease.message, letter.marks()))
                .thenApply(
                    confirmed -> {
                      current.leases().settle(confirmed ? List.of(lease) : List.of());
                      return confirmed;
                    });
        burying.put(letter.claim(), stored);
        started.add(stored);
      }
    }
    await(started);
    List<Settlement> later = new ArrayList<>();
    for (Settlement.Bury letter : letters) {
      boolean answered = requireNonNull(burying.get(letter.claim())).isDone();
      if (!answered || !requireNonNull(burying.remove(letter.claim())).join()) {
        later.add(letter);
      }
    }
    return later;
  }

  private CompletableFuture<Boolean> store(Sender sender, List<SqsMessage> forms) {
    return sender
        .send(List.of(new Send(forms.get(0), requireNonNull(spec.dlq()))))
        .thenCompose(
            results ->
                results.get(0) instanceof SendResult.Unfit && forms.size() > 1
                    ? store(sender, forms.subList(1, forms.size()))
                    : CompletableFuture.completedFuture(
                        results.get(0) instanceof SendResult.Confirmed));
  }

  private static void await(Collection<CompletableFuture<Boolean>> sends) {
    if (!sends.isEmpty()) {
      CompletableFuture.allOf(sends.toArray(CompletableFuture<?>[]::new))
          .thenApply(all -> true)
          .completeOnTimeout(false, BURY_WAIT.toMillis(), TimeUnit.MILLISECONDS)
          .join();
    }
  }

  @Override
  public void close() {
    if (session != null) {
      session.receiver().close();
      await(burying.values());
      session.sender().close();
      session.leases().close();
      session.clients().close();
    }
  }

  private static final class Held implements Claim {
    private final Leases leases;
    private final Lease lease;
    private final boolean fifo;

    Held(Leases leases, Lease lease, boolean fifo) {
      this.leases = leases;
      this.lease = lease;
      this.fifo = fifo;
    }

    @Override
    public Message message() {
      return lease.message;
    }

    @Override
    public int attempt() {
      return Integer.parseInt(requireNonNullElse(lease.message.property(SqsMessage.RECEIVES), "1"));
    }

    @Override
    public String destinationId() {
      return lease.message.identity();
    }

    @Override
    public String permanentId() {
      return lease.message.identity();
    }

    @Override
    public @Nullable String orderKey() {
      return fifo ? lease.message.fifoGroup() : null;
    }

    @Override
    public boolean isLost() {
      return leases.isLost(lease);
    }
  }
}
