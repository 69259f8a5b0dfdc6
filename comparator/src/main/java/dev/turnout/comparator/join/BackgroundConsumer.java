package dev.turnout.comparator.join;

import dev.turnout.common.BackgroundWork;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Passes items to a consumer on another thread, in order and a batch at a time. */
public final class BackgroundConsumer<T> {
  private static final int BATCH = 4096;

  private final Consumer<T> consumer;
  private List<T> batch = new ArrayList<>();
  private CompletableFuture<Integer> passed = CompletableFuture.completedFuture(0);

  public BackgroundConsumer(Consumer<T> consumer) {
    this.consumer = consumer;
  }

  public void add(T item) {
    batch.add(item);
    if (batch.size() == BATCH) {
      List<T> full = batch;
      batch = new ArrayList<>(BATCH);
      BackgroundWork.await(passed);
      passed = BackgroundWork.start(() -> pass(full));
    }
  }

  /** Returns once the consumer has had every item, and throws what it threw. */
  public void finish() {
    BackgroundWork.await(passed);
    pass(batch);
    batch.clear();
  }

  private int pass(List<T> items) {
    items.forEach(consumer);
    return items.size();
  }
}
