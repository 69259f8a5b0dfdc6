package dev.turnout.worker;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.turnout.capture.LockConflicts;
import dev.turnout.capture.NotComparable;
import dev.turnout.capture.calls.RecordedAnswers;
import dev.turnout.capture.session.CaptureSession;
import dev.turnout.worker.database.JobTransaction;
import dev.turnout.worker.http.HttpCalls;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What capture does for one attempt: it records a live one, and rewinds for a shadow's. */
final class AttemptCapture {
  private final @Nullable RouteCapture route;
  private final HttpCalls calls = new HttpCalls();
  private @Nullable CaptureSession session;
  private volatile RecordedAnswers answers = RecordedAnswers.none();
  private volatile boolean recorded;
  private volatile boolean rewound;
  private volatile Outcome.Result result = Outcome.Result.RETRY;
  private volatile @Nullable String changes;

  /** {@code route} is null for a worker without capture, whose calls are only counted. */
  AttemptCapture(@Nullable RouteCapture route) {
    this.route = route;
  }

  boolean isOn() {
    return route != null;
  }

  /** For a live attempt, before its transaction's first statement. */
  void mark(JobTransaction transaction, String messageId) {
    CaptureSession marking = requireNonNull(route).session(transaction, messageId);
    recorded = route.mark(marking);
    if (recorded) {
      session = marking;
      transaction.afterwards(
          connection -> {
            HttpCalls.Made made = calls.made();
            marking.finish(
                result.label(),
                made.calls().isEmpty() ? null : requireNonNull(route).recording(made.calls()),
                made.whole() ? null : NotComparable.TOO_LARGE);
            return made;
          });
    }
  }

  /** How a live attempt has ended, for its recording. Call before the transaction closes. */
  void ended(Outcome.Result how) {
    result = how;
  }

  /** For a shadow, before it takes any lock. False if the recording cannot be read. */
  boolean prepare(JobTransaction transaction, String messageId, int attempt) throws SQLException {
    session = requireNonNull(route).session(transaction, messageId);
    try {
      session.prepare();
      answers = route.answers(transaction, messageId, attempt);
      transaction.beforeRewind();
      return true;
    } catch (SQLException e) {
      refuseFor(e);
      return false;
    }
  }

  /** False if the message is not comparable, and so its handler need not run. */
  boolean rewind(JobTransaction transaction) throws SQLException {
    try {
      transaction.expectLocks();
      // Kept, since a handler that fails may leave a transaction that answers nothing.
      String soFar = requireNonNull(session).rewind();
      changes = soFar;
      rewound = !soFar.startsWith("{\"not_comparable\"");
      return rewound;
    } catch (SQLException e) {
      refuseFor(e);
      return false;
    }
  }

  private void refuseFor(SQLException failure) throws SQLException {
    // A conflict, a lost connection and a cancelled statement may all pass.
    if (LockConflicts.isConflict(failure)
        || String.valueOf(failure.getSQLState()).matches("(08|57|25P03|70100).*")) {
      throw failure;
    }
    requireNonNull(route).failed(failure);
    refuse(NotComparable.JOURNAL_FAILED);
  }

  boolean isRewound() {
    return rewound;
  }

  void refuse(NotComparable reason) {
    changes = reason.json();
  }

  /** A rewound attempt has the same inputs each time, apart from the passing failures. */
  int usefulAttempts() {
    return answers.failures() + 2;
  }

  /** The last statements of a successful attempt's transaction. */
  boolean complete(Connection unused) throws SQLException {
    if (rewound) {
      changes = requireNonNull(session).changes();
    } else if (recorded) {
      requireNonNull(session).beforeCommit();
    }
    return true;
  }

  <T> CompletableFuture<HttpResponse<T>> send(
      HttpClient real, HttpRequest request, HttpResponse.BodyHandler<T> handler) {
    return calls.send(real, recorded, request, handler);
  }

  <T> CompletableFuture<HttpResponse<T>> answer(
      HttpRequest request, HttpResponse.BodyHandler<T> handler) {
    return calls.answer(answers, request, handler);
  }

  /** Adds the calls to an outcome's fields, and to a shadow's final one the changes. */
  ObjectNode reportIn(ObjectNode outcome, Outcome.Result how) {
    calls.made().reportIn(outcome);
    String json = changes;
    return json == null || how == Outcome.Result.RETRY
        ? outcome
        : outcome.putRawValue("changes", new RawValue(RouteCapture.trimmed(json)));
  }
}
