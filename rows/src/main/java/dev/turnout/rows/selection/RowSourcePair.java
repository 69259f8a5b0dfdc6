package dev.turnout.rows.selection;

import static java.util.Objects.requireNonNull;

import dev.turnout.config.RowsConfig;
import dev.turnout.config.RowsConfig.Rows;
import dev.turnout.messages.Side;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.sources.RowSource;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The two open sources of a comparison: legacy's rows and the new consumer's. */
public final class RowSourcePair implements AutoCloseable {
  private final RowSource legacy;
  private final RowSource other;
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final RowsConfig config;
  private final Side reference;
  private final Rows otherRows;

  /** The reference side's rows take the place of legacy's. */
  public RowSourcePair(
      RowsConfig config, Side reference, Side side, BiConsumer<String, Consumer<String>> reports) {
    this.reference = reference;
    this.config = config;
    otherRows = side == Side.SHADOW ? config.other() : config.candidate();
    Rows referenceRows = reference == Side.LEGACY ? config.legacy() : config.candidate();
    if (reference != Side.LEGACY && areOneTable(referenceRows, otherRows)) {
      throw new RowsException(
          "the candidate and the shadow have the same rows, so they could never differ; name the shadow's own rows");
    }
    legacy = RowSource.open(reference.label(), referenceRows, config.timeout(), reports);
    try {
      other = RowSource.open(side.label(), otherRows, config.timeout(), reports);
    } catch (RuntimeException e) {
      legacy.close();
      throw e;
    }
  }

  private static boolean areOneTable(Rows one, Rows other) {
    return Objects.equals(one.database(), other.database())
        && Objects.equals(one.table(), other.table())
        && Objects.equals(one.query(), other.query());
  }

  public ColumnLayout layout() {
    return ColumnLayout.of(config, reference, otherRows, legacy.columns(), other.columns());
  }

  /** Gives one side's rows that are in scope. */
  public void read(boolean ofLegacy, RowScope scope, Consumer<byte[]> each) {
    scope.read(source(ofLegacy), ofLegacy, layout().columns(ofLegacy), this::stopIfFailed, each);
  }

  RowSource source(boolean ofLegacy) {
    return ofLegacy ? legacy : other;
  }

  private void stopIfFailed() {
    if (failure.get() != null) {
      throw new CancellationException();
    }
  }

  /** Runs the task for both sides at once. The first failure, or an interrupt, stops both. */
  public void inParallel(Consumer<Boolean> taskGivenLegacy) {
    CompletableFuture<Void> both =
        CompletableFuture.allOf(start(true, taskGivenLegacy), start(false, taskGivenLegacy));
    try {
      both.get();
    } catch (InterruptedException e) {
      fail(new RowsException("the comparison was interrupted", e));
      both.exceptionally(stopped -> null).join();
      Thread.currentThread().interrupt();
    } catch (ExecutionException e) {
      fail(e);
    }
    Throwable first = failure.get();
    if (first instanceof RuntimeException known) {
      throw known;
    } else if (first != null) {
      throw new RowsException("the comparison failed: " + first, first);
    }
  }

  private CompletableFuture<Void> start(boolean ofLegacy, Consumer<Boolean> task) {
    return CompletableFuture.runAsync(
            () -> task.accept(ofLegacy), run -> new Thread(run, "turnout-rows").start())
        .whenComplete(
            (done, thrown) -> {
              if (thrown != null) {
                fail(requireNonNull(thrown.getCause()));
              }
            });
  }

  private void fail(Throwable cause) {
    if (failure.compareAndSet(null, cause)) {
      legacy.abort();
      other.abort();
    }
  }

  @Override
  public void close() {
    try (legacy) {
      other.close();
    }
  }
}
