package dev.turnout.bench.verdicts;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Things that wait for their time. */
final class TimedQueue<T> {
  private record Item<T>(long time, T thing) {}

  private final PriorityQueue<Item<T>> items =
      new PriorityQueue<>(Comparator.comparingLong(Item::time));

  void add(long time, T thing) {
    items.add(new Item<>(time, thing));
  }

  /** Removes those whose time has come, the earliest first. */
  List<T> takeDue(long now) {
    List<T> due = new ArrayList<>();
    while (!items.isEmpty() && items.element().time() <= now) {
      due.add(items.remove().thing());
    }
    return due;
  }
}
