package dev.turnout.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SharedResourcesTest {
  private final AtomicInteger opened = new AtomicInteger();
  private final List<Integer> closed = new ArrayList<>();
  private final SharedResources<String, Integer> shared = new SharedResources<>(2, closed::add);

  private int join(String key, String user) {
    return shared.join(key, user, opened::incrementAndGet);
  }

  @Test
  void usersOfOneKeyShareUpToTheLimit() {
    assertThat(List.of(join("a", "ann"), join("a", "bob"), join("a", "cy"), join("b", "ann")))
        .containsExactly(1, 1, 2, 3);
  }

  @Test
  void aUserKeepsItsResourceWhenAnEarlierOneHasRoom() {
    join("a", "ann");
    join("a", "bob");
    join("a", "cy");
    shared.leave("ann");
    assertThat(join("a", "cy")).isEqualTo(2);
  }

  @Test
  void theLastUserToLeaveClosesItOnce() {
    join("a", "ann");
    join("a", "bob");
    join("b", "bob");
    shared.leave("ann");
    assertThat(closed).isEmpty();

    shared.leave("bob");
    shared.leave("bob");
    assertThat(closed).containsExactly(1, 2);
    assertThat(join("a", "ann")).isEqualTo(3);
  }
}
