package dev.turnout.comparator;

import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.report.MessageRef;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.SideReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MovedMessagesTest extends ReportHarnessTest {
  private void move(double minutesAgo, Side to, String id, Reason reason) {
    harness.route(
        minutesAgo,
        new RoutedMessage(new Job("order.paid", id, 1, id, null), to, reason, null, null));
  }

  @Test
  void followsAReclaimedMessageOnLegacy() {
    given("");
    for (String id : List.of("waiting", "retried", "lost", "done")) {
      harness.route(30, CANDIDATE, id, id);
      move(20, LEGACY, id, Reason.RECLAIMED);
    }
    harness.report(29, CANDIDATE, "retried", "retry");
    harness.report(29, CANDIDATE, "done", "success");
    Stream.of("waiting", "retried", "done")
        .forEach(id -> harness.report(19, LEGACY, id, "success"));

    RouteReport report = harness.compare();
    SideReport candidate = report.sides().get("candidate");
    assertThat(candidate.accounting())
        .isEqualTo(new SideReport.Accounting(4, 1, 0, 0, 0, 3, 0, 0, 0));
    assertThat(candidate.coverage()).isEqualTo(1);
    assertThat(report.sides().get("legacy").missing().examples())
        .extracting(MessageRef::messageId)
        .containsExactly("lost");
    assertThat(report.processedByBoth().examples())
        .extracting(MessageRef::messageId)
        .containsExactly("done");
    assertThat(harness.check("missing").status()).isEqualTo(Verdict.PASS);
  }

  @Test
  void tiesAReclaimedMessageWithNoIdToItsKey() {
    given("");
    for (int i = 0; i < 9; i++) {
      Job job = new Job("order.paid", null, 1, "k" + i % 3, null);
      harness.route(30, new RoutedMessage(job, CANDIDATE, Reason.BUCKET, "c" + i, null));
      if (i > 0) {
        harness.route(20, new RoutedMessage(job, LEGACY, Reason.RECLAIMED, "l" + i, null));
      }
    }
    assertThat(harness.compare().sides().get("candidate").accounting())
        .isEqualTo(new SideReport.Accounting(9, 0, 0, 0, 1, 8, 0, 0, 0));
  }

  @ParameterizedTest
  @EnumSource(names = {"LEGACY", "CANDIDATE"})
  void keepsTheFailureOfAReplayedDeadLetterWithoutCallingItARepeat(Side to) {
    given("");
    harness.traffic(30, CANDIDATE, 80, "success");
    for (int i = 0; i < 20; i++) {
      harness.route(30, CANDIDATE, "d" + i, "d" + i);
      harness.report(30, CANDIDATE, "d" + i, "failed");
      move(20, to, "d" + i, Reason.RESENT);
      harness.report(1, to, "d" + i, "success");
    }

    RouteReport report = harness.compare();
    SideReport candidate = report.sides().get("candidate");
    assertThat(report.processedByBoth().count() + candidate.processedTwice().count()).isZero();
    assertThat(candidate.accounting().repeats()).isZero();
    assertThat(candidate.accounting().succeeded()).isEqualTo(to == CANDIDATE ? 100 : 80);
    assertThat(harness.check("error_rate").detail())
        .startsWith("20 of 100 messages failed on the candidate");
  }
}
