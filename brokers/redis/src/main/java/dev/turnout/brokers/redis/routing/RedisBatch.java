package dev.turnout.brokers.redis.routing;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.routing.PollingSource;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.messages.Message;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Messages that were read together and are still in their queue until they are sent. */
final class RedisBatch implements PollingSource.PolledBatch {
  private final Function<MovePlan, List<SendResult>> move;
  private final QueueRef queue;
  private final List<Message> messages;

  /** Messages that were moved or that someone else took. Settling must not remove them. */
  private final Set<Message> left;

  private boolean settled;
  private boolean changedAnything;

  RedisBatch(Function<MovePlan, List<SendResult>> move, QueueRef queue, List<Message> messages) {
    this.move = move;
    this.queue = queue;
    this.messages = messages;
    left = Collections.newSetFromMap(new IdentityHashMap<>(messages.size()));
  }

  @Override
  public List<Message> messages() {
    return messages;
  }

  @Override
  public CompletableFuture<List<SendResult>> send(List<Send> sends) {
    return carryOut(MovePlan.sending(queue, sends, messages.size()));
  }

  @Override
  public CompletableFuture<Boolean> settle() {
    settled = true;
    List<Message> unsent = messages.stream().filter(message -> !left.contains(message)).toList();
    return carryOut(MovePlan.removing(queue, unsent, messages.size())).thenApply(results -> true);
  }

  private CompletableFuture<List<SendResult>> carryOut(MovePlan plan) {
    List<SendResult> results;
    try {
      results = plan.messages().isEmpty() ? List.of() : move.apply(plan);
    } catch (BrokerException e) {
      return CompletableFuture.failedFuture(e);
    }
    for (int i = 0; i < results.size(); i++) {
      if (results.get(i) instanceof SendResult.Confirmed
          || results.get(i) instanceof SendResult.Gone) {
        left.add(plan.messages().get(i));
      }
      changedAnything |= results.get(i) instanceof SendResult.Confirmed;
    }
    return CompletableFuture.completedFuture(results);
  }

  @Override
  public boolean isSettled() {
    return settled;
  }

  @Override
  public boolean changedAnything() {
    return changedAnything;
  }
}
