package dev.turnout.rollout.commands;

import static dev.turnout.rollout.Given.START;
import static dev.turnout.rollout.Given.after;
import static dev.turnout.rollout.Given.percent;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.guard.Judgement;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.situation.Situation;
import dev.turnout.comparator.situation.Situation.Severity;
import dev.turnout.config.Percent;
import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import dev.turnout.messages.Side;
import dev.turnout.rollout.Given;
import dev.turnout.rollout.state.RolloutRepository;
import dev.turnout.rollout.state.RolloutState;
import dev.turnout.rollout.state.RolloutState.Handover;
import dev.turnout.rollout.state.StateChange;
import dev.turnout.store.Store;
import dev.turnout.store.tables.Heartbeat;
import dev.turnout.store.tables.MessageCount;
import dev.turnout.store.tables.SideReading;
import dev.turnout.testkit.Scratch;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test begins with a candidate that passes at share 30. Times are seconds into that step. */
class StatusTest {
  private static final RolloutState.StoredStep STEP =
      new RolloutState.StoredStep(START, percent(30), Percent.NONE, "");

  private final Database database =
      Database.of(Url.parse("sqlite:store.db"), Scratch.folder("store"));

  @BeforeEach
  void pass() {
    handOver(null);
    MessageCount routed = new MessageCount(Side.CANDIDATE, "bucket", false, 100);
    at(0, store -> store.evidence().append("orders", List.of(), List.of(routed)));
    judge(passAt(0));
    beat(0, "one", 30, "consuming");
    assertThat(situation(0, "share: 30").severity()).isEqualTo(Severity.OK);
  }

  @Test
  void aShareOfZeroThatNoRouterHasReadIsNotAllWell() {
    Situation situation = situation(0, "share: 0");

    assertThat(situation.headline()).isEqualTo("The files disagree");
    assertThat(situation.problems()).singleElement().asString().contains("one has 30%");
    assertThat(situation.traffic()).startsWith("30% goes to the candidate");
  }

  @Test
  void aReplicaThatStandsByDoesNotHideThatNothingIsRouted() {
    beat(0, "two", 30, "standing_by");
    assertThat(situation(0, "share: 30").severity()).isEqualTo(Severity.OK);

    beat(0, "one", 30, "holding");
    assertThat(situation(0, "share: 30").headline()).isEqualTo("Nothing is being routed");
  }

  @Test
  void aGuardThatHasStoppedJudgingIsSerious() {
    beat(600, "one", 30, "consuming");

    Situation situation = situation(600, "share: 30");

    assertThat(situation.severity()).isEqualTo(Severity.CRITICAL);
    assertThat(situation.headline()).isEqualTo("The candidate is not guarded");
    assertThat(situation.next()).doesNotContain("keeps watching");
  }

  @Test
  void aGuardThatCannotReadTheEvidenceIsSerious() {
    Check unread = Check.unread("store", "Set `store_key`.");
    judge(
        new Judgement(
            START,
            Side.CANDIDATE,
            Map.of(),
            Verdict.INCONCLUSIVE,
            List.of(unread),
            false,
            false,
            null,
            false,
            unread));

    Situation situation = situation(0, "share: 30");

    assertThat(situation.severity()).isEqualTo(Severity.CRITICAL);
    assertThat(situation.problems()).singleElement().asString().startsWith("Set `store_key`.");
  }

  @Test
  void aPassOnOldMessagesSaysHowOld() {
    beat(10_800, "one", 30, "consuming");
    judge(passAt(10_800));

    assertThat(situation(10_800, "share: 30").traffic()).endsWith("No message has come for 3 h.");
  }

  @Test
  void aDepthThatNoRouterRenewsBlamesNoConsumer() {
    for (int second : new int[] {0, 20}) {
      SideReading reading =
          new SideReading(
              Side.LEGACY, SideReading.Subject.QUEUE, after(second), 7L, null, null, null);
      at(second, store -> store.readings().add("orders", List.of(reading)));
    }
    assertThat(situation(40, "share: 30").actions())
        .singleElement()
        .asString()
        .contains("turnout run");

    beat(40, "one", 30, "consuming");
    assertThat(situation(40, "share: 30").actions()).contains("Start legacy's workers.");
  }

  @Test
  void aHandoverIsToldAsAPauseAndARaiseThatIsPutOffAsAProblem() {
    beat(0, "one", 60, "handing_over");
    handOver(new Handover(START, percent(60), null));
    Situation paused = situation(0, "share: 60");
    assertThat(paused.severity()).isEqualTo(Severity.WAITING);
    assertThat(paused.traffic()).startsWith("Paused for a handover");
    assertThat(paused.next())
        .isEqualTo("Routing goes on at 60% once legacy has finished its queue.");

    handOver(new Handover(START, percent(60), after(300)));
    Situation putOff = situation(0, "share: 60");
    assertThat(putOff.headline()).isEqualTo("The raise to 60% is put off");
    assertThat(putOff.next()).endsWith("tried again at 2027-01-01 00:05:00 UTC.");
  }

  private static Judgement passAt(long second) {
    return Given.judgement(second, Side.CANDIDATE, Verdict.PASS, true, true);
  }

  private void judge(Judgement judgement) {
    at(0, store -> new RolloutRepository(store).saveJudgement("orders", STEP.asStep(), judgement));
  }

  private void handOver(@Nullable Handover handover) {
    RolloutState state =
        new RolloutState(null, null, Percent.NONE, STEP, handover, true, Map.of(), "c");
    at(0, store -> new RolloutRepository(store).edit("orders", old -> StateChange.to(state)));
  }

  private void beat(long second, String router, int shareInFile, String state) {
    Heartbeat beat =
        new Heartbeat(
            router,
            "orders",
            BigDecimal.valueOf(shareInFile),
            STEP.share().value(),
            BigDecimal.ZERO,
            state,
            null,
            Map.of(),
            null);
    at(second, store -> store.heartbeats().beat(List.of(beat), Duration.ZERO, () -> false));
  }

  private Situation situation(long second, String settings) {
    try (Store store = open(second)) {
      Status status = Status.of(List.of(Given.route(settings)), store);
      return requireNonNull(status.routes().get("orders")).situation();
    }
  }

  private void at(long second, Consumer<Store> write) {
    try (Store store = open(second)) {
      write.accept(store);
    }
  }

  private Store open(long second) {
    return new Store(database, Duration.ofMinutes(1), Clock.fixed(after(second), ZoneOffset.UTC));
  }
}
