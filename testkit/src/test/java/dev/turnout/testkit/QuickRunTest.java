package dev.turnout.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import org.junit.jupiter.api.Test;
import org.opentest4j.TestAbortedException;

class QuickRunTest {
  private static final class SharedServer {
    static final Object SERVER = refuse();

    private static Object refuse() {
      throw new TestAbortedException(QuickRun.REASON);
    }
  }

  @Test
  void recognizesARefusalInAStaticInitializerOnEveryUse() {
    assertThat(catchThrowable(() -> SharedServer.SERVER.toString()))
        .isInstanceOf(ExceptionInInitializerError.class)
        .matches(QuickRun::isRefusal);
    assertThat(catchThrowable(() -> SharedServer.SERVER.toString()))
        .isInstanceOf(NoClassDefFoundError.class)
        .matches(QuickRun::isRefusal);
  }

  @Test
  void takesNoOtherFailureForARefusal() {
    assertThat(QuickRun.isRefusal(new AssertionError("expected 2", new TestAbortedException("no"))))
        .isFalse();
  }
}
