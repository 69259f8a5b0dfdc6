package dev.turnout.app.delivery;

import dev.turnout.common.Backoff;
import dev.turnout.common.LoggedRoute;
import dev.turnout.common.Stopwatch;
import dev.turnout.config.EndpointConfig;
import dev.turnout.messages.JobLayout;
import dev.turnout.messages.Message;
import dev.turnout.messages.PayloadReader;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.worker.payload.JobRefusal;
import dev.turnout.worker.payload.PayloadBinder;
import dev.turnout.worker.scheduling.AttemptRunner;
import dev.turnout.worker.scheduling.ClaimedJob;
import dev.turnout.worker.scheduling.Expiry;
import dev.turnout.worker.scheduling.JobDisposition;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs an attempt as one request to the side's endpoint, and decides what becomes of its job. */
final class EndpointRunner implements AttemptRunner {
  private static final Logger LOG = LoggerFactory.getLogger(EndpointRunner.class);

  /** How soon a job asks again whether requests are still paused. */
  private static final Backoff PAUSED =
      new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(1), 0.9);

  /** Short, since another deployment may take over the address at any time. */
  private static final Duration PREFLIGHT_HOLDS = Duration.ofSeconds(1);

  /** The most that a {@code Retry-After} holds back jobs other than its own. */
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

  private final String route;
  private final Side side;
  private final EndpointConfig endpoint;
  private final EndpointClient client;
  private final DeliveryLog log;
  private final RequestedWaits waits;
  private final PayloadReader payloads;
  private final Backoff backoff;
  private final EndpointBreaker breaker;
  private final Stopwatch sincePreflight = new Stopwatch();

  /** So that an endpoint can recognise the retry of a job that has no id. */
  private final Map<ClaimedJob, String> madeUpIds = new WeakHashMap<>();

  private Future<Answer> preflight = Future.failedFuture("not asked yet");
  private volatile boolean ranLive;
  private volatile String lastError = "";

  EndpointRunner(
      String route,
      JobLayout layout,
      Side side,
      EndpointConfig endpoint,
      Vertx vertx,
      DeliveryLog log,
      RequestedWaits waits) {
    this.route = route;
    this.side = side;
    this.endpoint = endpoint;
    this.log = log;
    this.waits = waits;
    client = new EndpointClient(vertx, endpoint);
    payloads = new PayloadReader(layout, /* withWrapper= */ true);
    backoff = new Backoff(endpoint.backoff(), endpoint.maxBackoff(), 1);
    breaker = new EndpointBreaker(endpoint.toString());
  }

  /** Why that answer shows the endpoint to be the wrong one for the side, or null. */
  static @Nullable String wrongSide(Side side, Answer answer) {
    if (answer.isFromShadow() == (side == Side.SHADOW)) {
      return null;
    }
    return side == Side.SHADOW
        ? "It answered %d without the header `%s: true`, by which a shadow says that its effects are inert."
            .formatted(answer.status(), Answer.SHADOW_HEADER)
        : "It answered with the header `%s: true`, so it would only pretend to run live jobs."
            .formatted(Answer.SHADOW_HEADER);
  }

  /** Why requests are paused, or null. */
  @Nullable String pause() {
    if (ranLive) {
      return endpoint + " may have run one for real";
    }
    if (breaker.isOpen()) {
      return "requests to " + endpoint + " fail with " + lastError;
    }
    return isAskedToPause() ? endpoint + " has asked for a pause" : null;
  }

  /** A new worker has not seen the failures that opened its predecessor's breaker. */
  private boolean isAskedToPause() {
    return (breaker.isOpen() || breaker.answers() == 0) && !waits.left(endpoint.url()).isZero();
  }

  /** Equal for every delivery of one message to this endpoint. */
  private String identity(ClaimedJob claimed) {
    String id = claimed.messageId();
    return endpoint.url()
        + " "
        + (id != null
            ? id
            : claimed.key
                + " "
                + BlockEntry.HASHER.hashBytesToLong(claimed.claim.message().body()));
  }

  /** Whether the endpoint took a shadow's job without saying that it kept it inert. */
  boolean ranLive() {
    return ranLive;
  }

  @Override
  public void start(ClaimedJob claimed, BooleanSupplier wanted, Consumer<JobDisposition> ended) {
    Duration asked = waits.isEmpty() ? Duration.ZERO : waits.left(identity(claimed));
    if (!asked.isZero()) {
      ended.accept(new JobDisposition.Repeat(asked));
    } else if (ranLive
        || !wanted.getAsBoolean()
        || isAskedToPause()
        || !breaker.permits(System.nanoTime())) {
      ended.accept(new JobDisposition.Repeat(PAUSED.after(1)));
    } else {
      new Delivery(claimed, ended).start();
    }
  }

  /** A shadow's job is sent only to an endpoint that has just said that it is a shadow. */
  private Future<Answer> confirmedShadow() {
    if (preflight.isComplete() && (preflight.failed() || sincePreflight.isOver(PREFLIGHT_HOLDS))) {
      sincePreflight.start();
      preflight = client.preflight(side).transform(this::requireShadow);
    }
    return preflight;
  }

  private Future<Answer> requireShadow(AsyncResult<Answer> asked) {
    if (asked.cause() instanceof EndpointClient.NoAnswer none) {
      return Future.failedFuture(new EndpointClient.NoAnswer(none.type, none.getMessage(), false));
    }
    String wrong = wrongSide(side, asked.result());
    return wrong == null
        ? Future.succeededFuture(asked.result())
        : Future.failedFuture(new EndpointClient.NoAnswer("NotAShadow", wrong, false));
  }

  /** Thread-safe. */
  void abort() {
    client.abort();
  }

  @Override
  public void abandon(List<ClaimedJob> running) {
    abort();
  }

  @Override
  public void close() {
    client.close();
  }

  /** One attempt. It begins on the dispatcher's thread, and ends on the event loop. */
  private final class Delivery {
    private final ClaimedJob claimed;
    private final Consumer<JobDisposition> ended;
    private final long answersBefore = breaker.answers();
    private volatile long beganNanos = System.nanoTime();
    private @Nullable String traceId;
    private @Nullable Answer answer;
    private boolean live;

    Delivery(ClaimedJob claimed, Consumer<JobDisposition> ended) {
      this.claimed = claimed;
      this.ended = ended;
    }

    void start() {
      PayloadReader.Payload payload;
      String deletedKey;
      try {
        Message message = claimed.claim.message();
        payload = payloads.read(message);
        deletedKey = message.isTombstone() ? payloads.deletedKey(message) : null;
      } catch (IllegalArgumentException e) {
        JobRefusal refusal = PayloadBinder.malformed(String.valueOf(e.getMessage()));
        giveUp(refusal.errorType(), refusal.getMessage());
        return;
      }
      if (claimed.isExpired()) {
        giveUp(Expiry.ERROR_TYPE, Expiry.DETAIL);
        return;
      }
      JobRequest request =
          JobRequest.of(
              route,
              side,
              endpoint,
              claimed,
              payload,
              deletedKey,
              () -> madeUpIds.computeIfAbsent(claimed, first -> UUID.randomUUID().toString()));
      traceId = request.traceId();
      (side == Side.SHADOW ? confirmedShadow().compose(yes -> post(request)) : post(request))
          .onComplete(this::answered, this::unanswered);
    }

    private Future<Answer> post(JobRequest request) {
      beganNanos = System.nanoTime();
      return client.post(request.headers(), request.body());
    }

    private void answered(Answer given) {
      String wrong = wrongSide(side, given);
      if (wrong != null && side != Side.SHADOW) {
        retry("NotLive", wrong, Fault.ENDPOINT, Duration.ZERO);
        return;
      }
      answer = given;
      boolean refused = given.status() == 400 || given.status() == 422;
      // A proxy's 502 has no such header either, so only a handler's answer shows that one ran.
      if (wrong != null && (given.isSuccess() || refused || given.reportsEffects())) {
        live = true;
        ranLive = true;
        LOG.error(
            "Route {}: {} may have run a shadow's job for real. {} It gets no more until its settings change or Turnout restarts.",
            new LoggedRoute(route),
            endpoint,
            wrong);
      }
      if (given.isSuccess()) {
        breaker.answered();
        end(JobDisposition.DONE, null, null);
      } else if (refused) {
        breaker.answered();
        giveUp("HTTP " + given.status(), given.excerpt());
      } else {
        retry(
            "HTTP " + given.status(),
            given.excerpt(),
            Fault.of(given.status()),
            given.retryAfter());
      }
    }

    private void unanswered(Throwable failure) {
      if (failure instanceof EndpointClient.NoAnswer none) {
        boolean unclear = none.sent && !none.type.equals(EndpointClient.SHUTDOWN);
        retry(
            none.type, none.getMessage(), unclear ? Fault.UNCLEAR : Fault.ENDPOINT, Duration.ZERO);
      } else {
        retry(failure.getClass().getName(), failure.getMessage(), Fault.ENDPOINT, Duration.ZERO);
      }
    }

    private void retry(String type, @Nullable String detail, Fault fault, Duration asked) {
      lastError = type;
      String message = identity(claimed);
      boolean counts = breaker.failed(claimed, message, fault, answersBefore, System.nanoTime());
      if (breaker.isOpen()) {
        waits.add(endpoint.url(), Collections.min(List.of(asked, LONGEST_PAUSE)));
      }
      if ((counts && claimed.attempt() - claimed.excused() >= endpoint.attempts())
          || (claimed.attempt() >= endpoint.attempts()
              && breaker.endsStall(fault, System.nanoTime()))) {
        giveUp(type, detail);
        return;
      }
      // Equal bodies may be different jobs, and must not wait for each other.
      if (claimed.messageId() != null) {
        waits.add(message, asked);
      }
      Duration delay = Collections.max(List.of(asked, backoff.after(claimed.attempt())));
      end(new JobDisposition.Again(delay, !counts), type, reason(type, detail));
    }

    private void giveUp(String type, @Nullable String detail) {
      String reason = reason(type, detail);
      end(new JobDisposition.Dead(reason), type, reason);
    }

    private void end(JobDisposition next, @Nullable String type, @Nullable String reason) {
      try {
        long nanos = System.nanoTime() - beganNanos;
        log.add(new DeliveryLog.Attempt(claimed, next, type, reason, answer, traceId, nanos, live));
      } finally {
        ended.accept(next);
      }
    }
  }

  private static String reason(String type, @Nullable String detail) {
    return detail == null || detail.isEmpty()
        ? type
        : type + ": " + detail.replaceAll("\\p{Cc}", " ");
  }
}
