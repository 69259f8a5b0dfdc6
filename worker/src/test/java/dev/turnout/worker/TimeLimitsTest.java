package dev.turnout.worker;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.testkit.Waits;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** Jobs that must not start before or after a time. */
class TimeLimitsTest {
  private final InMemoryWorker queue = new InMemoryWorker();

  @Test
  void aTaskWaitsForItsEtaAndItsKeysOtherTasksDoNot() {
    Instant eta = Instant.now().plusMillis(1500);
    Map<String, Instant> started = new ConcurrentHashMap<>();

    queue
        .set("format", "celery")
        .set("key", "args.0")
        .add("{'task':'ship','id':'later','args':[7],'kwargs':{},'eta':'" + eta + "'}")
        .add("{'task':'ship','id':'now','args':[7],'kwargs':{},'eta':null}")
        .run((task, job) -> started.put(job.messageId(), Instant.now()));

    assertThat(started.get("later")).isAfterOrEqualTo(eta);
    assertThat(queue.outcomes)
        .extracting(one -> one.messageId() + one.attempt())
        .containsExactly("now1", "later1");
  }

  @Test
  void aTaskThatIsDueMuchLaterWaitsInTheBroker() {
    queue.takesUnrunBack = true;
    Instant eta = Instant.now().plus(Duration.ofHours(2));

    queue
        .set("format", "celery")
        .set("key", "args.0")
        .add("{'task':'ship','id':'later','args':[7],'kwargs':{},'eta':'" + eta + "'}")
        .add("{'task':'ship','id':'now','args':[7],'kwargs':{}}")
        .run((task, job) -> {});

    assertThat(queue.outcomes).extracting(Outcome::messageId).containsExactly("now");
    assertThat(queue.givenBack)
        .singleElement()
        .matches(retry -> retry.unrun() && retry.delay().toMinutes() > 110);
  }

  @Test
  void tasksThatWaitInTheWorkerLeaveRoomForOneThatIsDue() {
    queue.set("format", "celery").set("concurrency", 1).set("max_waiting", 2);
    for (int n = 0; n < 20; n++) {
      queue.add("{'task':'ship','id':'t" + n + "','args':[],'eta':'2099-01-01T00:00:00'}");
    }
    queue.add("{'task':'ship','id':'now','args':[]}");

    try (RunningWorker worker =
        queue.worker().handle("*", JsonNode.class, (task, job) -> {}).start()) {
      Waits.forThat("the due task has run").until(() -> !queue.outcomes.isEmpty());
    }

    assertThat(queue.outcomes).extracting(Outcome::messageId).containsExactly("now");
  }

  @Test
  void aBurstOfTasksThatAreDueSoonStaysWhereARollbackFindsIt() {
    queue.takesUnrunBack = true;
    queue.set("format", "celery").set("concurrency", 1).set("max_waiting", 2);
    Instant eta = Instant.now().plusSeconds(10);
    for (int n = 0; n < 20; n++) {
      queue.add("{'task':'ship','id':'t" + n + "','args':[],'eta':'" + eta + "'}");
    }

    try (RunningWorker worker =
        queue.worker().handle("*", JsonNode.class, (task, job) -> {}).start()) {
      Waits.forThat("all but three are back").until(() -> queue.givenBack.size() == 17);
    }

    assertThat(queue.givenBack).allMatch(Settlement.Retry::unrun);
  }

  @Test
  void aShadowThatLagsStillRunsAnExpiredJob() {
    queue
        .shadow()
        .set("format", "laravel")
        .add("{'uuid':'old','job':'Ship@fire','data':{},'retryUntil':1600000000}")
        .run((task, job) -> {});

    assertThat(queue.endings()).containsExactly("success");
  }

  @Test
  void anExpiredTaskIsReportedAndDiscarded() {
    queue
        .set("format", "celery")
        .set("concurrency", 1)
        .add(
            "{'task':'ship','id':'old','args':[],'kwargs':{},'expires':'2020-01-01T00:00:00+00:00'}")
        .add(
            "{'task':'ship','id':'new','args':[],'kwargs':{},'expires':'2099-01-01T00:00:00+00:00'}")
        .run((task, job) -> {});

    assertThat(queue.endings()).containsExactly("Expired", "success");
    assertThat(queue.buried).isEmpty();
  }

  @Test
  void aLaravelJobPastItsRetryUntilIsDeadLettered() {
    queue
        .set("format", "laravel")
        .set("concurrency", 1)
        .add("{'uuid':'old','job':'Ship@fire','data':{},'retryUntil':1600000000}")
        .add("{'uuid':'new','job':'Ship@fire','data':{},'retryUntil':4000000000}")
        .run((task, job) -> {});

    assertThat(queue.endings()).containsExactly("Expired", "success");
    assertThat(queue.buried).hasSize(1);
  }
}
