package dev.turnout.schemas;

import dev.turnout.common.Backoff;
import dev.turnout.common.DaemonThreads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings the sides' subjects up to date in the background. Only some consumers need them, so no
 * message waits for long, and none waits while that fails.
 */
final class SubjectUpkeep {
  private static final Logger LOG = LoggerFactory.getLogger(SubjectUpkeep.class);
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);
  private static final Backoff RETRY = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(1), 1);

  private final SideSubjects subjects;
  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(1, DaemonThreads.named("turnout-subjects"));

  /** The pass that has yet to begin, which all who ask until then share. */
  private @Nullable CompletableFuture<Boolean> next;

  private List<String> covered = List.of();
  private int failures;

  SubjectUpkeep(SideSubjects subjects) {
    this.subjects = subjects;
    thread.setKeepAliveTime(10, TimeUnit.SECONDS);
    thread.allowCoreThreadTimeOut(true);
  }

  /** Completes when the schema's messages may be forwarded. */
  synchronized CompletableFuture<?> cover(String id) {
    return covered.contains(id) ? CompletableFuture.completedFuture(true) : nextPass();
  }

  private synchronized CompletableFuture<Boolean> nextPass() {
    if (next == null) {
      CompletableFuture<Boolean> pass = new CompletableFuture<>();
      next = pass;
      long delay = failures == 0 ? 0 : RETRY.after(failures).toMillis();
      var unused = thread.schedule(() -> run(pass), delay, TimeUnit.MILLISECONDS);
    }
    return failures > 0
        ? CompletableFuture.completedFuture(false)
        : next.completeOnTimeout(false, LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS);
  }

  private void run(CompletableFuture<Boolean> pass) {
    begin();
    SchemaRegistry.Findings findings = new SchemaRegistry.Findings();
    try {
      end(subjects.reconcile(true, findings));
    } catch (RegistryException e) {
      findings.errors().add("The sides' subjects may be incomplete: " + e.getMessage());
      if (e.mayPass()) {
        retry();
      }
    } finally {
      pass.complete(true);
    }
    findings.created().forEach(subject -> LOG.info("Created the {}", subject));
    findings.errors().forEach(error -> LOG.warn("{}", error));
  }

  private synchronized void begin() {
    next = null;
  }

  private synchronized void end(List<String> ids) {
    covered = ids;
    failures = 0;
  }

  private synchronized void retry() {
    failures++;
    var unused = nextPass();
  }
}
