package dev.turnout.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;

class CausesTest {
  private final IOException root = new IOException();
  private final IllegalStateException failure = new IllegalStateException(root);
  private final Throwable wrapped = new CompletionException(new ExecutionException(failure));

  @Test
  void findsTheOutermostCauseOfAType() {
    assertThat(Causes.find(wrapped, IOException.class)).containsSame(root);
    assertThat(Causes.find(wrapped, RuntimeException.class).orElseThrow()).isSameAs(wrapped);
    assertThat(Causes.find(wrapped, Error.class)).isEmpty();
    assertThat(Causes.root(wrapped)).isSameAs(root);
  }

  @Test
  void unwrapsOnlyWhatAFutureAdds() {
    assertThat(Causes.unwrap(wrapped)).isSameAs(failure);
    Throwable bare = new CompletionException(null);
    assertThat(Causes.unwrap(bare)).isSameAs(bare);
  }

  @Test
  void endsOnALoopOfCauses() {
    root.initCause(failure);
    assertThat(Causes.of(failure)).startsWith(failure, root, failure).hasSize(20);
  }
}
