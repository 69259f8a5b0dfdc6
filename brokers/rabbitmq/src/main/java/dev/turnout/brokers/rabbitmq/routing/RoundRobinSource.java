package dev.turnout.brokers.rabbitmq.routing;

import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Several sources as one, read in turn. Each has its own connection and its own bound. */
public final class RoundRobinSource implements Source {
  private final List<Source> all = new ArrayList<>();
  private int turn;

  public RoundRobinSource(List<Supplier<Source>> openers) {
    try {
      openers.forEach(opener -> all.add(opener.get()));
    } catch (RuntimeException e) {
      all.forEach(Source::close);
      throw e;
    }
  }

  @Override
  public @Nullable Batch fetch(Duration wait) {
    for (Duration each : List.of(Duration.ZERO, wait.dividedBy(all.size()))) {
      for (int asked = 0; asked < all.size(); asked++) {
        turn = (turn + 1) % all.size();
        Batch batch = all.get(turn).fetch(each);
        if (batch != null) {
          return batch;
        }
      }
    }
    return null;
  }

  @Override
  public void hold() {
    all.forEach(Source::hold);
  }

  @Override
  public void stop() {
    all.forEach(Source::stop);
  }

  @Override
  public void close() {
    all.forEach(Source::close);
  }
}
