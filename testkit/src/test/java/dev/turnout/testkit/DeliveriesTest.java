package dev.turnout.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each checker must fail on a history that breaks its promise. */
class DeliveriesTest {
  private final TestMessage first = new TestMessage(1, "7");
  private final TestMessage second = new TestMessage(2, "7");
  private final Deliveries deliveries = new Deliveries();

  @BeforeEach
  void publish() {
    deliveries.published(List.of(first, second));
  }

  @Test
  void findsALostMessage() {
    deliveries.received("a", List.of(first.body()));
    assertThat(deliveries.absent(deliveries.all(), "a", "b")).containsExactly(second);
  }

  @Test
  void findsADuplicateAcrossQueues() {
    deliveries.received("a", List.of(first.body(), second.body()));
    deliveries.received("b", List.of(first.body()));
    assertThat(deliveries.duplicates("a")).isZero();
    assertThat(deliveries.duplicates("a", "b")).isEqualTo(1);
  }

  @Test
  void findsAlteredAndInventedMessages() {
    deliveries.received("a", List.of(first.body().replace("1.50", "1.5")));
    deliveries.received("b", List.of(new TestMessage(3, "7").body()));
    assertThatThrownBy(() -> deliveries.in("a")).hasMessageContaining("Nobody published");
    assertThatThrownBy(() -> deliveries.in("b")).hasMessageContaining("Nobody published");
  }

  @Test
  void findsAnOrderBreakButAllowsARepeat() {
    deliveries.received("a", List.of(second.body(), first.body()));
    deliveries.received("b", List.of(first.body(), second.body(), first.body()));
    assertThat(deliveries.orderBreaks("a")).containsExactly(first);
    assertThat(deliveries.orderBreaks("b")).isEmpty();
  }
}
