package dev.turnout.brokers.sqs.intake;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.ShadowMark;
import dev.turnout.brokers.inspection.QueueAgeEstimator;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.sqs.SqsSettings;
import dev.turnout.brokers.sqs.client.ReceiptHandleCalls;
import dev.turnout.brokers.sqs.client.ReceiveFailures;
import dev.turnout.brokers.sqs.client.ShadowTag;
import dev.turnout.brokers.sqs.client.SqsClients;
import dev.turnout.brokers.sqs.client.SqsMessage;
import dev.turnout.brokers.sqs.client.SqsQueueInspector;
import dev.turnout.brokers.sqs.client.SqsQueueNames;
import dev.turnout.brokers.sqs.client.SqsReceiver;
import dev.turnout.brokers.sqs.client.SqsSender;
import dev.turnout.brokers.sqs.client.VisibilityLease;
import dev.turnout.brokers.sqs.client.VisibilityLeases;
import dev.turnout.brokers.sqs.deadletters.SqsMarks;
import dev.turnout.brokers.sqs.inspection.SqsPermissionCheck;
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
public final class SqsIntake implements Intake {
  private static final Duration BURY_WAIT = Duration.ofMillis(500);
  private static final int MOST_SENDS = 16;

  private final SqsSettings settings;
  private final WorkerSpec spec;
  private final Map<Claim, CompletableFuture<Boolean>> burying = new HashMap<>();
  private @Nullable Session session;

  private record Session(
      SqsClients clients,
      VisibilityLeases leases,
      SqsReceiver receiver,
      SqsSender sender,
      ShadowTag tag) {}

  public SqsIntake(SqsSettings settings, WorkerSpec spec) {
    this.settings = settings;
    this.spec = spec;
  }

  @Override
  public void open() {
    SqsClients clients = new SqsClients(settings);
    try {
      SqsQueueInspector queues = new SqsQueueInspector(clients.general());
      verify(queues, new SqsPermissionCheck(queues));
      ReceiptHandleCalls receipts =
          new ReceiptHandleCalls(queues.client(), queues.url(spec.queue()));
      VisibilityLeases leases =
          new VisibilityLeases(receipts, spec.queue(), settings.visibility(), /* expiring= */ true);
      SqsReceiver receiver =
          new SqsReceiver(leases, SqsReceiver.ReadAhead.of(spec), new ReceiveFailures());
      session =
          new Session(
              clients,
              leases,
              receiver,
              new SqsSender(clients, queue -> new QueueAgeEstimator(), MOST_SENDS),
              new ShadowTag(queues, spec.queue()));
    } catch (RuntimeException e) {
      clients.close();
      throw e;
    }
  }

  private void verify(SqsQueueInspector queues, SqsPermissionCheck permissions) {
    for (QueueRef queue : spec.topology().all()) {
      if (queues.attributes(queue) == null) {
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
    current.leases().startDueCalls();
    return current.receiver().claim(most, wait).stream()
        .<Claim>map(
            lease -> new SqsClaim(current.leases(), lease, SqsQueueNames.isFifo(spec.queue())))
        .toList();
  }

  @Override
  public @Nullable String shadowMark(List<Claim> taken) {
    String mark = ShadowMark.inHeaders(taken, SqsQueueNames.bare(spec.queue()));
    return mark == null && taken.stream().map(Claim::message).anyMatch(SqsMarks::isFull)
        ? requireNonNull(session).tag().find()
        : mark;
  }

  @Override
  public void keepAlive() {
    Session current = requireNonNull(session);
    current.receiver().hold();
    current.leases().startDueCalls();
  }

  /** Not on a FIFO queue, which would give the group's later messages to another worker. */
  @Override
  public boolean supportsDelayedRetry() {
    return !SqsQueueNames.isFifo(spec.queue());
  }

  @Override
  public List<Settlement> settle(List<Settlement> settlements) {
    Session current = requireNonNull(session);
    List<VisibilityLease> done = new ArrayList<>();
    List<Settlement.Bury> letters = new ArrayList<>();
    for (Settlement settlement : settlements) {
      SqsClaim claim = (SqsClaim) settlement.claim();
      if (settlement instanceof Settlement.Retry retry) {
        current.leases().postpone(claim.lease, retry.delay());
      } else if (!(settlement instanceof Settlement.Bury bury)) {
        done.add(claim.lease);
      } else if (current.leases().isOpen(claim.lease)) {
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
        VisibilityLease lease = ((SqsClaim) letter.claim()).lease;
        // Delete the original once the letter is stored, so that closing does not requeue it too.
        CompletableFuture<Boolean> stored =
            store(current.sender(), SqsMarks.forms(lease.message, letter.marks()))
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

  private CompletableFuture<Boolean> store(SqsSender sender, List<SqsMessage> forms) {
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

  private record SqsClaim(VisibilityLeases leases, VisibilityLease lease, boolean fifo)
      implements Claim {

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
