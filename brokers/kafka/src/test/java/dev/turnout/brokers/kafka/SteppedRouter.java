package dev.turnout.brokers.kafka;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.Message;
import dev.turnout.testkit.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;

/** The least that a router does with a source, a step at a time. */
public final class SteppedRouter implements AutoCloseable {
  public final Source source;
  final List<Message> parked = new ArrayList<>();
  final List<String> refusals = new ArrayList<>();
  int committed;

  private final Function<Message, QueueRef> chooser;
  private Batch batch;
  private List<Send> sends;
  private CompletableFuture<List<SendResult>> results;

  public SteppedRouter(Source source, Function<Message, QueueRef> chooser) {
    this.source = source;
    this.chooser = chooser;
  }

  public static void until(String what, Callable<Boolean> condition, SteppedRouter... pumps) {
    Waits.forThat(what)
        .pollInterval(Duration.ofMillis(1))
        .until(
            () -> {
              for (int i = 0; i < 5; i++) {
                Stream.of(pumps).forEach(SteppedRouter::step);
              }
              return condition.call();
            });
  }

  /** The source's next batch, left for the test to handle. */
  public Batch fetch() {
    return Waits.forThat("a batch comes")
        .until(() -> source.fetch(Duration.ofMillis(200)), Objects::nonNull);
  }

  public List<Send> sendsFor(Batch fetched) {
    return fetched.messages().stream().map(each -> new Send(each, chooser.apply(each))).toList();
  }

  void step() {
    if (batch == null) {
      batch = source.fetch(Duration.ofMillis(5));
      if (batch != null) {
        sends = sendsFor(batch);
        results = batch.send(sends);
      }
    } else if (results.isDone()) {
      takeResults();
    } else {
      source.hold();
      LockSupport.parkNanos(1_000_000);
    }
  }

  private void takeResults() {
    List<Send> again = new ArrayList<>();
    for (int i = 0; i < sends.size(); i++) {
      SendResult result = results.join().get(i);
      if (result instanceof SendResult.Refused refused) {
        refusals.add(refused.reason());
        again.add(sends.get(i));
      } else if (result instanceof SendResult.Unknown) {
        again.add(sends.get(i));
      } else if (result instanceof SendResult.Unfit) {
        parked.add(sends.get(i).message());
      }
    }
    if (again.isEmpty()) {
      int size = batch.messages().size();
      batch.settle().thenAccept(visible -> committed += visible ? size : 0);
      batch = null;
    } else {
      source.hold();
      LockSupport.parkNanos(5_000_000);
      sends = again;
      results = batch.send(again);
    }
  }

  @Override
  public void close() {
    source.close();
  }
}
