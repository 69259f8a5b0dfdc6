package dev.turnout.comparator.situation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.situation.RouteFacts.Backlog;
import dev.turnout.comparator.situation.RouteFacts.Evidence;
import dev.turnout.comparator.situation.RouteFacts.Live;
import dev.turnout.comparator.situation.RouteFacts.QueueTrouble;
import dev.turnout.comparator.situation.RouteFacts.Routers;
import dev.turnout.comparator.situation.RouteFacts.Steering;
import dev.turnout.comparator.situation.RouteFacts.Traffic;
import dev.turnout.comparator.situation.Situation.Severity;
import dev.turnout.messages.Side;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SituationTest {
  private static final Check PASSING = check("error_rate", Side.CANDIDATE, Verdict.PASS, 0);

  @ParameterizedTest
  @CsvSource({
    "error_rate,   SHADOW,    WARNING,  live traffic is not affected",
    "error_rate,   CANDIDATE, CRITICAL, failing on live traffic",
    "real_effects, SHADOW,    CRITICAL, run twice"
  })
  void anAbortIsAsBadAsWhatItTouches(String name, Side side, Severity severity, String headline) {
    Situation situation = situation(30, 20, null, check(name, side, Verdict.ABORT, 1));

    assertThat(situation.severity()).isEqualTo(severity);
    assertThat(situation.headline()).contains(headline);
  }

  @ParameterizedTest
  @CsvSource({
    "LEGACY,    STALLED,    CRITICAL, Legacy's consumer is down",
    "LEGACY,    UNATTENDED, WARNING,  Legacy's consumer is down",
    "LEGACY,    BEHIND,     WARNING,  Legacy's consumer is falling behind",
    "CANDIDATE, STALLED,    CRITICAL, The candidate's consumer is down",
    "SHADOW,    STALLED,    WARNING,  The shadow's consumer is down"
  })
  void aQueueThatIsNotWorkedOffOutweighsAPass(
      Side side, QueueTrouble.Kind kind, Severity severity, String headline) {
    Situation situation = situation(30, 20, live(Routers.ROUTING, trouble(side, kind)), PASSING);

    assertThat(situation.severity()).isEqualTo(severity);
    assertThat(situation.headline()).isEqualTo(headline);
  }

  @ParameterizedTest
  @EnumSource(names = {"STUCK", "SILENT", "NONE"})
  void aPassMeansNothingWithoutARouterAtWork(Routers routers) {
    assertThat(situation(30, 0, live(routers), PASSING).severity()).isEqualTo(Severity.CRITICAL);
  }

  @Test
  void neverAdvisesARollbackToADeadLegacy() {
    Live live =
        live(
            Routers.ROUTING,
            trouble(Side.LEGACY, QueueTrouble.Kind.STALLED),
            trouble(Side.CANDIDATE, QueueTrouble.Kind.STALLED));

    Situation situation =
        situation(30, 0, live, check("error_rate", Side.CANDIDATE, Verdict.ABORT, 1));

    assertThat(situation.actions())
        .startsWith("Start legacy's workers.")
        .noneMatch(action -> action.contains("turnout rollback"));
  }

  @Test
  void aLegacyThatGetsNothingMayBeStoppedUntilItIsNeeded() {
    Live live = live(Routers.ROUTING, trouble(Side.LEGACY, QueueTrouble.Kind.UNATTENDED));
    Situation passing = situation(100, 0, live, PASSING);
    Situation failing =
        situation(100, 0, live, check("error_rate", Side.CANDIDATE, Verdict.ABORT, 1));

    assertThat(passing.severity()).isEqualTo(Severity.OK);
    assertThat(passing.next()).contains("would alert but not roll back");
    assertThat(failing.actions()).singleElement().asString().contains("start legacy's workers");
  }

  @Test
  void aCandidateThatSwallowsMessagesNeedsALookBeforeTheGuardAborts() {
    Check unfinished = check("unfinished", Side.CANDIDATE, Verdict.INCONCLUSIVE, 0.8);

    Situation situation = situation(30, 0, live(Routers.ROUTING), unfinished);

    assertThat(situation.severity()).isEqualTo(Severity.WARNING);
    assertThat(situation.actions())
        .singleElement()
        .asString()
        .endsWith("check that legacy's workers run, and roll back with `turnout rollback orders`.");
  }

  @ParameterizedTest
  @CsvSource({"0, true", "30, false", "100, true"})
  void aRouteThatMayHaveEndedIsNotSimplyToBeStarted(int share, boolean mayHaveEnded) {
    String action = situation(share, 0, live(Routers.NONE), PASSING).actions().get(0);

    assertThat(action.contains("if the migration has ended")).isEqualTo(mayHaveEnded);
  }

  @Test
  void aRouteWithoutACandidateIsNotToldToRaiseItsShare() {
    Steering shadowOnly = new Steering(false, Map.of(), null, null, null);
    Live live =
        new Live(
            null,
            Routers.ROUTING,
            List.of(),
            List.of(),
            null,
            false,
            true,
            0,
            null,
            null,
            shadowOnly);

    assertThat(situation(0, 100, live, PASSING).actions())
        .singleElement()
        .asString()
        .contains("add a `candidate`");
  }

  @Test
  void aReportOfARollbackDoesNotSendItsReaderToAReport() {
    Situation situation =
        Situation.of(
            new RouteFacts(
                "orders",
                new Traffic(BigDecimal.ZERO, BigDecimal.ZERO, BigDecimal.TEN, null),
                new RouteFacts.Stop(Instant.EPOCH, true, "rolled back by the guard"),
                null,
                new Evidence(Verdict.ABORT, List.of(), List.of()),
                null,
                null,
                DateTimeFormatter.ISO_INSTANT));

    assertThat(situation.actions())
        .containsExactly("Fix the candidate, then run `turnout resume orders`.");
  }

  @Test
  void aToleratedMismatchIsADifferenceEvenWithoutAComparison() {
    Check mismatch = check("effect_mismatch", Side.SHADOW, Verdict.PASS, 0.01);

    Situation situation = situation(0, 100, live(Routers.ROUTING), mismatch);

    assertThat(situation.severity()).isEqualTo(Severity.WARNING);
    assertThat(situation.differences()).containsExactly(mismatch.detail());
  }

  @ParameterizedTest
  @CsvSource({
    "100, 40, 100% goes to the candidate. The shadow gets a copy of 40%.",
    "70,  40, 70% goes to the candidate and 30% to legacy. The shadow gets a copy of 30%.",
    "0,   0,  100% goes to legacy."
  })
  void givesThePartOfTheKeysThatEachSideGets(int share, int mirror, String words) {
    assertThat(situation(share, mirror, null, PASSING).traffic()).isEqualTo(words);
  }

  @Test
  void showsCommandsAsCodeAndAllElseAsText() {
    assertThat(SituationHtml.sentence("Run `a <b>` now"))
        .isEqualTo("Run <code>a &lt;b&gt;</code> now");
    assertThat(SituationHtml.sentence("one ` <i>")).isEqualTo("one ` &lt;i&gt;");
  }

  private static Situation situation(int share, int mirror, @Nullable Live live, Check... checks) {
    BigDecimal percent = BigDecimal.valueOf(share);
    return Situation.of(
        new RouteFacts(
            "orders",
            new Traffic(percent, BigDecimal.valueOf(mirror), percent, null),
            null,
            null,
            new Evidence(
                Verdict.worst(Stream.of(checks).map(Check::status)), List.of(checks), null),
            null,
            live,
            DateTimeFormatter.ISO_INSTANT));
  }

  private static Live live(Routers routers, QueueTrouble... queues) {
    return new Live(null, routers, List.of(), List.of(queues), null, true, true, 0, null, null);
  }

  private static QueueTrouble trouble(Side side, QueueTrouble.Kind kind) {
    return new QueueTrouble(side, kind, new Backlog("queue", "1,274 waiting"));
  }

  private static Check check(String name, Side side, Verdict verdict, double observed) {
    return new Check(
        name,
        side,
        verdict,
        observed,
        0.05,
        Check.Unit.FRACTION,
        null,
        null,
        "About " + name + ".");
  }
}
