package dev.turnout.config.parsing;

import java.util.HashMap;
import java.util.Map;

/** Rejects a queue that has two roles in the file, which would loop, mix or miscount messages. */
final class QueueRoles {
  /** A queue, and the key that names it. */
  record Use(String queue, ConfigSection section, String key) {}

  private record Queue(String namespace, String name) {}

  private final Map<Queue, Use> taken = new HashMap<>();

  void claim(String namespace, Use use) {
    Use first = taken.putIfAbsent(new Queue(namespace, use.queue()), use);
    if (first != null) {
      throw use.section()
          .wrong(
              use.key(),
              "is the same queue as "
                  + first.section().locate(first.key())
                  + "; a queue can have only one role, so give each its own");
    }
  }
}
