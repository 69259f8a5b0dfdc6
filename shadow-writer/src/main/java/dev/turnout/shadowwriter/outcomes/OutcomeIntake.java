package dev.turnout.shadowwriter.outcomes;

import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Stores the outcome lines that a consumer posts over HTTP. Thread-safe. */
public record OutcomeIntake(Store store) {
  /**
   * The lines are stored when this returns. After a failure some may be, and sending all of them
   * again is harmless.
   */
  public IngestResult ingest(RouteConfig route, Side side, InputStream body) {
    OutcomeBatch batch = new OutcomeBatch(store, route, side, "HTTP", store.now());
    LineReader lines = new LineReader(body, 0);
    // Equal lines without a message id count separately, even in a request that is sent again:
    // counting a failure twice is safer than missing one.
    long request = ThreadLocalRandom.current().nextLong();
    try {
      for (long number = 1; lines.next(); number++) {
        batch.add(lines, number, request + number);
        if (batch.full()) {
          store.evidence().append(route.name(), batch.drain(), List.of());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    store.evidence().append(route.name(), batch.drain(), List.of());
    return batch.total();
  }
}
