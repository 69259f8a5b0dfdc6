package dev.turnout.worker;

import dev.turnout.messages.PayloadReader;
import dev.turnout.worker.payload.PayloadBinder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A handler, with the type that its payload is bound to.
 *
 * @param timeout null for the worker's
 */
record RegisteredHandler<T>(
    PayloadBinder<T> payload, Handler<T> handler, @Nullable Duration timeout) {
  /** The name of the handler for every type that has none of its own. */
  static final String ANY = "*";

  /** Binds now, so that a malformed payload is refused before anything else happens. */
  JobContext.Action bind(PayloadReader.Payload given, JobContext job) {
    T bound = payload.bind(given);
    return () -> handler.handle(bound, job);
  }
}
