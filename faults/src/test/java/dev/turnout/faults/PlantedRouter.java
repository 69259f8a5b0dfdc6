package dev.turnout.faults;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.faults.FaultSchedule.Trouble;
import dev.turnout.faults.HistoryEvent.Side;
import dev.turnout.testkit.TestJson;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.redis.StreamFixture;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/** A router of Redis streams with a guard and a status, and at most one defect. */
final class PlantedRouter {
  enum Defect {
    NONE,
    ACKS_EARLY_AND_DIES,
    SENDS_A_MESSAGE_OF_ITS_OWN,
    REENCODES,
    DROPS_A_HEADER,
    SENDS_AGAIN_AFTER_A_KILL,
    IGNORES_A_LOWERING,
    RESTARTS_AT_SHARE_0,
    FORGETS_A_ROLLBACK_IN_A_RESTART,
    RECLAIMS_THE_SHADOW,
    RETRIES_OUT_OF_TURN,
    NEVER_RECONNECTS,
    WAITS_FOR_THE_STORE,
    WAITS_FOR_THE_SHADOW,
    NEVER_RECLAIMS,
    PASSES_WHILE_NOTHING_FAILED,
    COUNTS_LEGACYS_OUTCOMES,
    KEEPS_THE_LAST_STEPS_PASS,
    PASSES_WITHOUT_ITS_STORE,
    SHOWS_A_FAILED_READ_AS_0
  }

  private final StreamFixture redis;
  private final RouteQueues queues;
  private final RouteHistory history;
  private final Defect lasting;
  private int share;
  private int outcomes;
  private boolean cutOff;
  private boolean latched;
  private Trouble trouble = Trouble.NONE;

  PlantedRouter(StreamFixture redis, RouteQueues queues, RouteHistory history, Defect lasting) {
    this.redis = redis;
    this.queues = queues;
    this.history = history;
    this.lasting = lasting;
  }

  void beginStep(int next) {
    share = next;
    outcomes = lasting == Defect.KEEPS_THE_LAST_STEPS_PASS ? outcomes : 0;
  }

  void latch(boolean on) {
    latched = on;
  }

  void restart() {
    latched &= lasting != Defect.FORGETS_A_ROLLBACK_IN_A_RESTART;
  }

  void hear(Side side, int successes) {
    if (side == Side.CANDIDATE || lasting == Defect.COUNTS_LEGACYS_OUTCOMES) {
      outcomes += successes;
    }
  }

  /** From its store and its broker. */
  void cutOff(boolean on) {
    cutOff = on;
  }

  JsonNode status() {
    boolean pass =
        (outcomes >= Outcomes.TO_PASS || lasting == Defect.PASSES_WHILE_NOTHING_FAILED)
            && (!cutOff || lasting == Defect.PASSES_WITHOUT_ITS_STORE);
    String unread = lasting == Defect.SHOWS_A_FAILED_READ_AS_0 ? "0" : "null";
    return TestJson.parse(
        """
        {"verdict": "%s", "step_since": "share %d", "queues": {"shadow": {"ready": %s}}}"""
            .formatted(
                pass ? "pass" : "inconclusive",
                share,
                cutOff ? unread : RedisServer.shared().number("XLEN", queues.of(Side.SHADOW))));
  }

  void suffer(Trouble next) {
    trouble = next;
  }

  /** One round of a router that keeps running. */
  void turn() {
    if ((lasting == Defect.WAITS_FOR_THE_STORE && trouble == Trouble.STORE_STOPPED)
        || (lasting == Defect.WAITS_FOR_THE_SHADOW && trouble == Trouble.SHADOW_OUT)) {
      return;
    }
    route(Defect.NONE);
    if (share == 0 && lasting != Defect.NEVER_RECLAIMS) {
      redis.addEntries(queues.of(Side.LEGACY), redis.takeEntries(queues.of(Side.CANDIDATE)));
    }
  }

  /** Moves all that waits in the source. */
  void route(Defect defect) {
    List<List<String>> entries = new ArrayList<>(redis.takeEntries(queues.source));
    switch (defect) {
      case ACKS_EARLY_AND_DIES -> entries.remove(entries.size() - 1);
      case SENDS_A_MESSAGE_OF_ITS_OWN -> entries.add(List.of("message", "{\"id\":\"ping\"}"));
      case REENCODES ->
          entries.replaceAll(
              fields -> fields.stream().map(field -> field.replace("1.50", "1.5")).toList());
      case DROPS_A_HEADER -> entries.replaceAll(fields -> fields.subList(0, 2));
      case SENDS_AGAIN_AFTER_A_KILL -> entries.add(entries.get(0));
      case IGNORES_A_LOWERING -> share = 100;
      case RESTARTS_AT_SHARE_0 -> share = 0;
      case RECLAIMS_THE_SHADOW ->
          redis.addEntries(queues.of(Side.LEGACY), redis.takeEntries(queues.of(Side.SHADOW)));
      case RETRIES_OUT_OF_TURN -> Collections.rotate(entries, -1);
      case NEVER_RECONNECTS -> entries.clear();
      default -> {}
    }
    entries.stream()
        .collect(Collectors.groupingBy(fields -> sideOf(fields.get(1))))
        .forEach((side, own) -> redis.addEntries(queues.of(side), own));
  }

  private Side sideOf(String body) {
    return history
        .original(body)
        .filter(sent -> !latched && sent.sample().bucket(RunEnvironment.ROUTE) < share * 100)
        .map(sent -> Side.CANDIDATE)
        .orElse(Side.LEGACY);
  }
}
