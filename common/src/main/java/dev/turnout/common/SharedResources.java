package dev.turnout.common;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Resources, such as connection pools, that users with equal keys share. The last user to leave
 * closes one.
 */
public final class SharedResources<K, V> {
  private record Entry<K, V>(K key, V resource, Set<Object> users) {}

  private final int mostUsers;
  private final Consumer<V> close;
  private final List<Entry<K, V>> entries = new ArrayList<>();

  /**
   * @param mostUsers further users of a key get another resource
   */
  public SharedResources(int mostUsers, Consumer<V> close) {
    this.mostUsers = mostUsers;
    this.close = close;
  }

  /**
   * Returns the user's resource, which is the same until it leaves.
   *
   * @param open must not block
   */
  public synchronized V join(K key, Object user, Supplier<V> open) {
    List<Entry<K, V>> alike = entries.stream().filter(each -> each.key().equals(key)).toList();
    Entry<K, V> entry =
        Stream.concat(
                alike.stream().filter(each -> each.users().contains(user)),
                alike.stream().filter(each -> each.users().size() < mostUsers))
            .findFirst()
            .orElse(null);
    if (entry == null) {
      entry = new Entry<>(key, open.get(), new HashSet<>());
      entries.add(entry);
    }
    entry.users().add(user);
    return entry.resource();
  }

  /** Leaves all that the user has joined, if anything. */
  public void leave(Object user) {
    List<Entry<K, V>> unused;
    synchronized (this) {
      entries.forEach(each -> each.users().remove(user));
      unused = entries.stream().filter(each -> each.users().isEmpty()).toList();
      entries.removeIf(each -> each.users().isEmpty());
    }
    unused.forEach(each -> close.accept(each.resource()));
  }
}
