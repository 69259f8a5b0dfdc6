package dev.turnout.router;

import static dev.turnout.router.SideChoiceTest.split;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.common.HeapBudget;
import dev.turnout.config.AbortLimits;
import dev.turnout.config.AlertsConfig;
import dev.turnout.config.EffectsConfig;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.connections.Url;
import dev.turnout.messages.Format;
import dev.turnout.messages.Job;
import dev.turnout.messages.JobLayout;
import dev.turnout.messages.Locator;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.SchemaUnavailableException;
import dev.turnout.messages.SchemaUnavailableException.Cause;
import dev.turnout.messages.Schemas;
import dev.turnout.messages.Side;
import dev.turnout.router.shadow.ShadowCopy;
import dev.turnout.router.shadow.SkipCause;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.LoggerFactory;

class RouteVerticleTest implements RouteRecorder {
  // Buckets 634 and 5480: at share 10 the first is the candidate's, the second legacy's.
  private static final String NEW = "{\"k\":1001}";
  private static final String OLD = "{\"k\":1002}";
  private static final String FRAMED = "\0\0\0\0\1data";
  private static final Vertx VERTX = Vertx.vertx();
  private static final Topology TOPOLOGY =
      new Topology(
          "orders",
          Format.JSON,
          QueueRef.named("source"),
          QueueRef.named("legacy"),
          QueueRef.named("candidate"),
          QueueRef.named("shadow"),
          Map.of(),
          false);

  private final ScriptedBroker broker = new ScriptedBroker();
  private final List<RoutedMessage> ledger = new CopyOnWriteArrayList<>();
  private final Map<SkipCause, Integer> skips = new ConcurrentHashMap<>();
  private final ScriptedSchemas schemas = new ScriptedSchemas();
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private volatile Instant now = Instant.EPOCH;
  private String key = "k";
  private volatile boolean storeDown;
  private boolean ordered;
  private RouteVerticle verticle;
  private String deployment;

  @AfterEach
  void stop() {
    broker.answer = (queue, body) -> SendResult.CONFIRMED;
    broker.shadowAnswers.complete(null);
    VERTX.undeploy(deployment).await();
  }

  @Test
  void settlesOnlyOnceEverySendIsConfirmed() {
    broker.answer =
        (queue, body) ->
            queue.equals("legacy") ? new SendResult.Refused("full") : SendResult.CONFIRMED;
    start("10", "0");
    broker.publish(OLD, NEW);
    awaitRetries();
    broker.publish(NEW);
    assertThat(broker.events).containsExactly("candidate " + NEW);
    assertThat(verticle.status().problem()).contains("legacy", "full");

    broker.answer = (queue, body) -> SendResult.CONFIRMED;
    awaitEvents("candidate " + NEW, "legacy " + OLD, "settled", "candidate " + NEW, "settled");
  }

  @Test
  void goesOnAtOnceWhenAnotherRouterHasMovedWhatItHeld() {
    broker.answer = (queue, body) -> new SendResult.Refused("full");
    start("0", "0");
    broker.publish(Collections.nCopies(1000, OLD).toArray(String[]::new));
    await().until(() -> "open".equals(verticle.breakers().get(Side.LEGACY)));

    broker.answer =
        (queue, body) -> body.equals(OLD) ? new SendResult.Gone() : SendResult.CONFIRMED;
    broker.publish(NEW);
    awaitEvents("settled", "legacy " + NEW, "settled");
  }

  @Test
  void refusalByTheCandidateFallsBackAndIsNotMirrored() {
    broker.answer =
        (queue, body) ->
            queue.equals("candidate") ? new SendResult.Refused("full") : SendResult.CONFIRMED;
    start("10", "100");
    broker.publish(NEW);
    awaitEvents("legacy " + NEW, "settled");
    assertThat(ledger).extracting(RoutedMessage::reason).containsExactly(Reason.FALLBACK);
  }

  @ParameterizedTest
  @CsvSource({"true, CANDIDATE", "false, LEGACY"})
  void aCopyAtShareHundredSaysWhichSideTookItsOriginal(boolean candidateTakes, Side original) {
    broker.answer =
        (queue, body) ->
            queue.equals("candidate") && !candidateTakes
                ? new SendResult.Refused("full")
                : SendResult.CONFIRMED;
    start("100", "100");
    broker.publish(NEW);
    await().until(() -> ledger.size() == 2);
    assertThat(ledger).extracting(RoutedMessage::side).containsExactly(original, Side.SHADOW);
    assertThat(ledger)
        .extracting(RoutedMessage::copiesCandidate)
        .containsExactly(false, candidateTakes);
  }

  @Test
  void theLedgerIsCompleteOnlyUpToTheOldestUnansweredSend() {
    CompletableFuture<SendResult> answer = new CompletableFuture<>();
    broker.answer = (queue, body) -> answer.join();
    start("0", "0");
    broker.publish(OLD);
    await().until(() -> answer.getNumberOfDependents() > 0);
    now = Instant.ofEpochSecond(5);
    assertThat(verticle.recordedUntil()).isEqualTo(Instant.EPOCH);

    answer.complete(SendResult.CONFIRMED);
    await().until(() -> verticle.recordedUntil().equals(now));
    assertThat(ledger).hasSize(1);
  }

  @Test
  void afterAnUnknownOnlyALowerShareMovesTheMessage() {
    broker.answer =
        (queue, body) -> {
          if (queue.equals("legacy")) {
            return SendResult.CONFIRMED;
          }
          return broker.attempts.get() == 0
              ? new SendResult.Unknown("timeout")
              : new SendResult.Refused("full");
        };
    start("10", "0");
    broker.publish(NEW);
    awaitRetries();
    assertThat(broker.events).isEmpty();

    verticle.setDirective(RouteDirective.routing(split("0", "0")));
    awaitEvents("legacy " + NEW, "settled");
  }

  @ParameterizedTest
  @CsvSource({"true, candidate", "false, legacy"})
  void aRollbackWaitsForAnAnswerThatTheBrokerStillOwes(boolean stored, String queue) {
    broker.answer =
        (to, body) -> to.equals("legacy") ? SendResult.CONFIRMED : new SendResult.Pending("alarm");
    start("10", "0");
    broker.publish(NEW);
    awaitRetries();
    verticle.setDirective(RouteDirective.routing(split("0", "0")));
    awaitRetries();
    assertThat(broker.events).isEmpty();

    broker.answer =
        (to, body) ->
            stored || to.equals("legacy") ? SendResult.CONFIRMED : new SendResult.Unknown("lost");
    awaitEvents(queue + " " + NEW, "settled");
    assertThat(ledger).extracting(entry -> entry.side().label()).containsExactly(queue);
  }

  @Test
  void aHigherShareDoesNotMoveAMessageHeldForLegacy() {
    broker.answer =
        (queue, body) ->
            queue.equals("legacy") ? new SendResult.Unknown("timeout") : SendResult.CONFIRMED;
    start("0", "0");
    broker.publish(NEW);
    awaitRetries();
    verticle.setDirective(RouteDirective.routing(split("100", "0")));
    awaitRetries();
    broker.answer = (queue, body) -> SendResult.CONFIRMED;
    awaitEvents("legacy " + NEW, "settled");
  }

  @Test
  void orderedRouteNeitherFallsBackNorOvertakesARefusedMessage() {
    String second = "{\"k\":1001,\"n\":2}";
    broker.answer =
        (queue, body) ->
            body.equals(NEW) && broker.attempts.get() < 3
                ? new SendResult.Refused("full")
                : SendResult.CONFIRMED;
    ordered = true;
    start("10", "0");
    broker.publish(NEW, second);
    awaitEvents("candidate " + NEW, "candidate " + second, "settled");
  }

  @Test
  void onAnOrderedRouteAnUnreadableMessageKeepsItsPlace() {
    List<String> bodies = List.of(OLD, OLD, "{\"k\":", "{\"k\":7}");
    ordered = true;
    broker.publish(bodies.toArray(String[]::new));
    start("0", "0");
    awaitEvents(
        Stream.concat(bodies.stream().map(body -> "legacy " + body), Stream.of("settled"))
            .toArray(String[]::new));
  }

  @Test
  void unfitMessageIsSettledOnlyOnceParked() {
    broker.answer = (queue, body) -> new SendResult.Unfit("too large");
    storeDown = true;
    start("10", "0");
    broker.publish(NEW);
    await().until(() -> verticle.status().state() == RouteStatus.State.HOLDING);
    assertThat(broker.events).isEmpty();

    storeDown = false;
    awaitEvents("parked legacy too large", "settled");
    assertThat(ledger).isEmpty();
  }

  @Test
  void undoneTransactionLeavesNoLedgerEntryAndNoCopy() {
    broker.commits = false;
    start("0", "100");
    broker.publish(OLD);
    broker.publish(OLD);
    awaitEvents("legacy " + OLD, "settled", "legacy " + OLD, "settled");
    assertThat(ledger).isEmpty();
  }

  @Test
  void aSendThatFailsWithTheSourceIsCounted() {
    broker.answer = (queue, body) -> new SendResult.Unknown("The connection was lost.");
    broker.liveAnswers = new CompletableFuture<>();
    start("10", "0");
    broker.publish(NEW);
    await().until(() -> broker.liveAnswers.getNumberOfDependents() > 0);
    broker.fetchFailure = new BrokerException("The connection was lost.");
    await().until(() -> broker.closedSources.get() > 0);
    broker.liveAnswers.complete(null);

    assertThat(meters.get("turnout.failed.sends").tag("side", "candidate").counter().count())
        .isEqualTo(1);
  }

  @Test
  void failedSettlementsInARowAreLoggedOnce() {
    ListAppender<ILoggingEvent> log = new ListAppender<>();
    log.start();
    Logger logger = (Logger) LoggerFactory.getLogger(InFlightBatches.class);
    logger.addAppender(log);
    try {
      broker.settlementFailure = new BrokerException("The channel closed.");
      start("0", "0");
      Stream.of(OLD, OLD, OLD).forEach(broker::publish);
      await().until(() -> Collections.frequency(broker.events, "settled") == 3);
    } finally {
      logger.detachAppender(log);
    }

    assertThat(log.list)
        .map(ILoggingEvent::getFormattedMessage)
        .singleElement()
        .asString()
        .contains("Route orders could not settle", "The channel closed.");
  }

  @Test
  void unusableCandidateGetsNothing() {
    broker.findings =
        List.of(new Finding(Finding.Kind.UNUSABLE, TOPOLOGY.candidate(), "It drops messages."));
    start("10", "0");
    broker.publish(NEW);
    awaitEvents("legacy " + NEW, "settled");
  }

  @Test
  void missingLegacyQueueStopsConsumingUntilItIsBack() {
    broker.findings =
        List.of(new Finding(Finding.Kind.MISSING, TOPOLOGY.legacy(), "No such queue."));
    broker.publish(OLD);
    start("0", "0");
    await().until(() -> verticle.status().state() == RouteStatus.State.BLOCKED);
    assertThat(broker.source).hasSize(1);

    broker.findings = List.of();
    awaitEvents("legacy " + OLD, "settled");
  }

  @Test
  void hungShadowCostsCopiesAndNeverLiveMessages() {
    broker.shadowAnswers = new CompletableFuture<>();
    start("0", "100");
    String megabyte = OLD + " ".repeat(1 << 20);
    for (int i = 0; i < 60; i++) {
      broker.publish(megabyte);
    }
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> Collections.frequency(broker.events, "settled") == 60);
    assertThat(skips).containsExactly(Map.entry(SkipCause.LANE_FULL, 12));
  }

  @Test
  void hungShadowsOfManyRoutesFitTheHeapTogether() {
    int routes = (int) (Runtime.getRuntime().maxMemory() >> 20) / 16;
    HeapBudget.shareAmong(routes);
    try {
      broker.shadowAnswers = new CompletableFuture<>();
      start("0", "100");
      broker.publish(Collections.nCopies(10, OLD + " ".repeat(1 << 20)).toArray(String[]::new));
      await().untilAsserted(() -> assertThat(skips).containsEntry(SkipCause.LANE_FULL, 8));
    } finally {
      HeapBudget.shareAmong(1);
    }
  }

  @Test
  void reclaimsWithoutTheSourceAndSaysWhenLegacyTakesNothing() {
    broker.findings =
        List.of(new Finding(Finding.Kind.MISSING, TOPOLOGY.source(), "No such queue."));
    broker.answer = (queue, body) -> new SendResult.Refused("full");
    start("0", "0");
    await().until(() -> verticle.status().state() == RouteStatus.State.BLOCKED);
    broker.publish(NEW);

    List<String> heard = new ArrayList<>();
    verticle.reclaim(
        () -> !broker.events.contains("settled"),
        why -> {
          heard.add(why);
          broker.answer = (queue, body) -> SendResult.CONFIRMED;
        });

    assertThat(heard).containsExactly("the legacy side takes no messages: full", null);
    assertThat(broker.events).containsExactly("legacy " + NEW, "settled");
  }

  @Test
  void aPatientReclaimTakesAMessageThatComesAfterAQuietSecond() {
    broker.findings =
        List.of(new Finding(Finding.Kind.MISSING, TOPOLOGY.source(), "No such queue."));
    start("0", "0");
    await().until(() -> verticle.status().state() == RouteStatus.State.BLOCKED);
    CompletableFuture.delayedExecutor(1500, TimeUnit.MILLISECONDS)
        .execute(() -> broker.publish(NEW));

    verticle.reclaim(Duration.ofSeconds(30), () -> !broker.events.contains("settled"), why -> {});

    assertThat(broker.events).containsExactly("legacy " + NEW, "settled");
  }

  @Test
  void mirroringPausesAtTheShadowsDepthLimit() {
    broker.shadowDepth = 99_999;
    start("0", "100");
    broker.publish(OLD, OLD, OLD);
    await().until(() -> ledger.size() == 4);
    assertThat(skips).containsExactly(Map.entry(SkipCause.SHADOW_DEEP, 2));
  }

  @Test
  void anOpenBreakerSparesTheCandidateUntilOneProbeIsConfirmed() {
    AtomicInteger tried = new AtomicInteger();
    broker.answer =
        (queue, body) -> {
          if (queue.equals("legacy")) {
            return SendResult.CONFIRMED;
          }
          tried.incrementAndGet();
          return new SendResult.Refused("full");
        };
    start("10", "0");
    for (int i = 0; i < 3; i++) {
      broker.publish(NEW, NEW);
    }
    await().until(() -> ledger.size() == 6);
    assertThat(verticle.breakers())
        .containsEntry(Side.CANDIDATE, "open")
        .containsEntry(Side.LEGACY, "closed");

    await()
        .until(
            () -> {
              int before = ledger.size();
              broker.publish(NEW, NEW, NEW);
              await().until(() -> ledger.size() == before + 3);
              return tried.get() > 6;
            });
    assertThat(tried).hasValue(7);
    assertThat(ledger).allMatch(entry -> entry.reason() == Reason.FALLBACK);

    broker.answer = (queue, body) -> SendResult.CONFIRMED;
    await()
        .until(
            () -> {
              broker.publish(NEW);
              return verticle.breakers().get(Side.CANDIDATE).equals("closed");
            });
    assertThat(broker.events).contains("candidate " + NEW);
  }

  @Test
  void aPauseKeepsTheCandidatesMessagesFromBothSidesUntilItEnds() {
    broker.answer =
        (queue, body) ->
            queue.equals("candidate") ? new SendResult.Refused("full") : SendResult.CONFIRMED;
    ordered = true;
    start("10", "0");
    broker.publish(NEW, OLD);
    awaitEvents("legacy " + OLD);

    RouteDirective pause =
        new RouteDirective(
            split("0", "0"), RouteDirective.Mode.PAUSE_CANDIDATE, null, Instant.now());
    verticle.setDirective(pause);
    await().until(() -> verticle.isPausedFor(pause));
    broker.publish(OLD);
    assertThat(broker.events).containsExactly("legacy " + OLD);

    verticle.setDirective(RouteDirective.routing(split("0", "0")));
    awaitEvents("legacy " + OLD, "legacy " + NEW, "settled", "legacy " + OLD, "settled");
  }

  @Test
  void aRouterThatHasLostItsTurnSendsNothingThatItStillHolds() {
    ordered = true;
    broker.answer =
        (queue, body) ->
            queue.equals("candidate") ? new SendResult.Refused("full") : SendResult.CONFIRMED;
    start("10", "0");
    broker.publish(NEW);
    awaitRetries();

    verticle.setDirective(
        new RouteDirective(split("0", "0"), RouteDirective.Mode.STAND_BY, null, null));
    await().until(() -> verticle.status().state() == RouteStatus.State.STANDING_BY);
    assertThat(broker.events).isEmpty();
  }

  @Test
  void anOrderedRouteWaitsWhileAnotherClientHoldsEarlierMessages() {
    ordered = true;
    broker.held = true;
    broker.publish(OLD);
    start("0", "0");
    await().until(() -> String.valueOf(verticle.status().problem()).contains("another client"));
    assertThat(broker.source).hasSize(1);

    broker.held = false;
    awaitEvents("legacy " + OLD, "settled");
  }

  @Test
  void aRouteIsNotReadyWhileItsSendsGoUnanswered() {
    broker.liveAnswers = new CompletableFuture<>();
    broker.publish(OLD);
    start("0", "0");
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> verticle.status().state() == RouteStatus.State.HOLDING);
    assertThat(verticle.status().problem()).contains("has not answered");

    broker.liveAnswers.complete(null);
    await().until(() -> verticle.status().state().isReady());
  }

  @ParameterizedTest
  @CsvSource({"false, 10", "true, 0"})
  void withoutItsSchemaAMessageGoesToLegacyWhereThatBreaksNoOrder(boolean inOrder, String share) {
    ordered = inOrder;
    schemas.failure = new SchemaUnavailableException("down", Cause.OUTAGE);
    start(share, "0");
    broker.publish(FRAMED);
    awaitEvents("legacy " + FRAMED, "settled");
    await().until(() -> ledger.size() == 1 && ledger.get(0).reason() == Reason.UNREADABLE);
  }

  @Test
  void aSchemaThatIsOnItsWayIsWaitedFor() {
    schemas.failure = new SchemaUnavailableException("asked", new CompletableFuture<>());
    start("10", "0");
    broker.publish(FRAMED);
    await().until(() -> schemas.lookUps.get() > 3);
    assertThat(verticle.status().problem()).isNull();

    schemas.failure = null;
    awaitEvents("candidate " + FRAMED, "settled");
  }

  @Test
  void anOrderedRouteNeedsNoSchemaForAKeyOutsideTheBodyUnlessTheTypeDecides() {
    ordered = true;
    key = "header:k";
    schemas.failure = new SchemaUnavailableException("down", Cause.OUTAGE);
    start("10", "0");
    List<Message> keyed =
        List.of(new PlainMessage(FRAMED.getBytes(UTF_8), Map.of("k", "1001"), Map.of()));
    broker.source.add(keyed);
    awaitEvents("candidate " + FRAMED, "settled");

    Split all = split("10", "0");
    verticle.setDirective(
        RouteDirective.routing(
            new Split(
                all.share(), all.mirror(), all.salt(), null, Map.of(), Set.of("a"), Set.of())));
    broker.source.add(keyed);
    await().until(() -> verticle.status().state() == RouteStatus.State.HOLDING);
  }

  @ParameterizedTest
  @EnumSource(names = {"OUTAGE", "ABSENT", "UNUSABLE"})
  void anOrderedRouteHoldsForASchemaAndSendsNothingDuringAHandover(Cause why) {
    ordered = true;
    schemas.failure = new SchemaUnavailableException("down", why);
    start("10", "0");
    broker.publish(FRAMED);
    broker.publish(NEW);
    await().until(() -> verticle.status().state() == RouteStatus.State.HOLDING);
    assertThat(verticle.status().problem()).contains("schema", "down");

    RouteDirective pause =
        new RouteDirective(split("1", "0"), RouteDirective.Mode.PAUSE, null, null);
    verticle.setDirective(pause);
    await().until(() -> verticle.isPausedFor(pause));
    schemas.failure = null;
    verticle.setDirective(RouteDirective.routing(split("1", "0")));
    awaitEvents("legacy " + FRAMED, "settled", "legacy " + NEW, "settled");
  }

  /** Every schema reads its data as {@link #NEW}. */
  private static final class ScriptedSchemas implements Schemas {
    final AtomicInteger lookUps = new AtomicInteger();
    volatile SchemaUnavailableException failure;

    @Override
    public Decoder find(String id) {
      lookUps.incrementAndGet();
      SchemaUnavailableException now = failure;
      if (now != null) {
        throw now;
      }
      return data -> new Decoded(NEW.getBytes(UTF_8), null);
    }

    @Override
    public int highestId() {
      return 1;
    }

    @Override
    public Schemas forRouting(String source, List<String> sides) {
      return this;
    }
  }

  private void start(String share, String mirror) {
    verticle = new RouteVerticle(route(share, mirror), broker, this, meters);
    verticle.setDirective(RouteDirective.routing(split(share, mirror)));
    deployment = VERTX.deployVerticle(verticle).await();
  }

  private RouteConfig route(String share, String mirror) {
    JobLayout layout =
        new JobLayout(Format.JSON, List.of(Locator.parse(key)), Map.of(), null, null, schemas);
    return new RouteConfig(
        "orders",
        Url.parse("test://broker"),
        broker,
        TOPOLOGY,
        Map.of(),
        layout,
        split(share, mirror),
        ordered,
        100_000,
        Map.of(),
        AbortLimits.DEFAULT,
        null,
        new AlertsConfig(null, null, null, Duration.ofMinutes(5)),
        List.of(),
        EffectsConfig.EXACT,
        null);
  }

  private void awaitRetries() {
    int enough = broker.attempts.get() + 2;
    await().atMost(Duration.ofMinutes(1)).until(() -> broker.attempts.get() >= enough);
  }

  private void awaitEvents(String... events) {
    await().untilAsserted(() -> assertThat(broker.events).containsExactly(events));
  }

  @Override
  public Instant now() {
    return now;
  }

  @Override
  public void routed(Instant time, List<RoutedMessage> entries) {
    ledger.addAll(entries);
  }

  @Override
  public void skipped(SkipCause cause, int copies) {
    skips.merge(cause, copies, Integer::sum);
  }

  @Override
  public void park(Message message, Job job, Side side, String reason) {
    if (storeDown) {
      throw new IllegalStateException("the store is locked");
    }
    broker.events.add("parked " + side.label() + " " + reason);
  }

  @Override
  public void store(List<ShadowCopy> copies) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void keep(List<ShadowCopy> copies) {}
}
