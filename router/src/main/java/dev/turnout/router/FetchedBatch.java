package dev.turnout.router;

import dev.turnout.brokers.routing.Batch;
import dev.turnout.config.Split;
import dev.turnout.messages.Job;
import dev.turnout.messages.Message;
import dev.turnout.messages.SchemaUnavailableException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A batch whose jobs are being read. That takes time only when a schema has to be fetched. */
final class FetchedBatch {
  private final Batch batch;
  private final InFlightBatch.Context route;
  private final List<Job> jobs;
  private @Nullable String problem;
  private @Nullable Split readFor;
  private boolean askedAhead;

  FetchedBatch(Batch batch, InFlightBatch.Context route) {
    this.batch = batch;
    this.route = route;
    jobs = new ArrayList<>(batch.messages().size());
  }

  /** Never blocks. Null while a schema is awaited. */
  @Nullable InFlightBatch read(Split split) {
    // A message without its schema could have any key. On an ordered route it may go to legacy only
    // if every key does, or it could overtake its key's messages at the candidate.
    boolean mayGoToLegacy = !route.ordered() || route.reclaiming() || split.share().isNone();
    if (!split.equals(readFor)) {
      // What could do without its schema under another split may need it now.
      readFor = split;
      jobs.clear();
    }
    List<Message> messages = batch.messages();
    while (jobs.size() < messages.size()) {
      Message message = messages.get(jobs.size());
      try {
        jobs.add(route.reader().readNow(message));
      } catch (SchemaUnavailableException e) {
        Job keyed =
            e.isPending() || dependsOnType(split) ? null : route.reader().keyedOutsideBody(message);
        if (keyed == null && (e.isPending() || !mayGoToLegacy)) {
          problem = e.isPending() ? null : "a message's key needs its schema: " + e.getMessage();
          askAhead(messages);
          return null;
        }
        jobs.add(keyed != null ? keyed : route.reader().withoutSchema(message));
      }
    }
    return new InFlightBatch(batch, jobs, route, split);
  }

  private static boolean dependsOnType(Split split) {
    return split.jobs() != null || !split.jobShares().isEmpty() || !split.pin().isEmpty();
  }

  /** Asks for the batch's other schemas at the same time, so that their waits do not add up. */
  private void askAhead(List<Message> messages) {
    if (!askedAhead) {
      askedAhead = true;
      messages.subList(jobs.size(), messages.size()).forEach(route.reader()::missingSchema);
    }
  }

  /** Why the batch cannot be read, once the registry has failed; otherwise null. */
  @Nullable String problem() {
    return problem;
  }
}
