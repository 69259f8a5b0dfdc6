package dev.turnout.brokers.beanstalkd;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.beanstalkd.client.Tube;
import org.junit.jupiter.api.Test;

class TubeTest {
  @Test
  void longTubesThatDifferOnlyAtTheEndHaveTheirOwnShadowMarks() {
    String start = "t".repeat(190);

    assertThat(tube(start + ".shadow").shadowMark())
        .isNotEqualTo(tube(start + ".live").shadowMark());
  }

  @Test
  void aNameThatFitsIsKept() {
    String longest = "t".repeat(185);

    assertThat(tube(longest).shadowMark().name()).isEqualTo("turnout-shadow." + longest);
    assertThat(tube(longest + "t").latch().name()).isEqualTo(longest + "t.turnout-latch");
  }

  private static Tube tube(String name) {
    return new Tube(name, false);
  }
}
