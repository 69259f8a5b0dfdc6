package dev.turnout.rollout.state;

import static dev.turnout.rollout.Given.START;
import static dev.turnout.rollout.Given.after;
import static dev.turnout.rollout.Given.percent;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.comparator.guard.Judgement;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.Percent;
import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import dev.turnout.messages.Side;
import dev.turnout.rollout.Given;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import dev.turnout.testkit.Scratch;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RolloutRepositoryTest {
  /** Stores in use hold this form, so it may only be added to. */
  private static final String STORED =
      """
      {"latch":{"at":"2027-01-01T00:00:05Z","cause":"abort","text":"rolled back by the guard. 20% failed.",\
      "evidence":[{"name":"error_rate","side":"CANDIDATE","status":"abort","observed":0.2,"limit":0.02,\
      "unit":"FRACTION","window_from":"2027-01-01T00:00:00Z","window_to":"2027-01-01T00:00:05Z","detail":"20% failed."}]},\
      "freeze":null,"plan_share":{"buckets":1000},\
      "step":{"since":"2027-01-01T00:00:00Z","share":{"buckets":1000},"mirror":{"buckets":0},"rules":"r"},\
      "handover":{"since":"2027-01-01T00:00:06Z","share":{"buckets":0},"retry_at":null},"reclaim_owed":true}""";

  private final Judgement abort = Given.judgement(5, Side.CANDIDATE, Verdict.ABORT, false, true);
  private final RolloutState state =
      new RolloutState(
          Rules.latchFor(abort, () -> false),
          null,
          percent(10),
          new RolloutState.StoredStep(START, percent(10), Percent.NONE, "r"),
          new RolloutState.Handover(after(6), Percent.NONE, null),
          true,
          Map.of(),
          null);
  private final Store store =
      new Store(Database.of(Url.parse("sqlite:store.db"), Scratch.folder("store")));
  private final RolloutRepository repository = new RolloutRepository(store);

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void aStoredLatchIsOwedAReclaimAlthoughAnEarlierOneHadEnded() {
    store.notes().put("orders", "state", STORED.replace("owed\":true", "owed\":false"));

    assertThat(repository.state("orders").reclaimOwed()).isTrue();
  }

  @Test
  void keepsVersionsBesideTheFirstForm() {
    RolloutState versioned = state.withVersion("shadow", new RolloutState.Version("v2", START));
    repository.edit("orders", old -> StateChange.to(versioned));
    assertThat(store.notes().get("orders", "state"))
        .contains(
            STORED
                .replace("}]},", "}],\"id\":\"" + state.latch().id() + "\"},")
                .replaceFirst(
                    "}$",
                    ",\"versions\":{\"shadow\":{\"name\":\"v2\",\"since\":\"2027-01-01T00:00:00Z\"}},\"candidate\":null}"));
    assertThat(repository.state("orders")).isEqualTo(versioned);
  }

  @Test
  void readsAJudgementOfTheFirstForm() {
    store
        .notes()
        .put(
            "orders",
            "judgement",
            """
      {"step":"2027-01-01T00:00:00Z","judgement":{"at":"2027-01-01T00:00:05Z","side":"CANDIDATE","verdict":"pass",\
      "checks":[],"proven":true,"proven_in":"PT0S","legacy_alive":true,"promotion":{"name":"promotion",\
      "side":"CANDIDATE","status":"pass","observed":1100.0,"limit":1098.0,"unit":"MESSAGES","detail":"Proven."}}}""");
    Judgement read = repository.judgement("orders", state).orElseThrow();
    assertThat(read.verdict()).isEqualTo(Verdict.PASS);
    assertThat(read.versions()).isEmpty();
  }

  @Test
  void readsAStateOfTheFirstForm() {
    store.notes().put("orders", "state", STORED);
    assertThat(repository.state("orders")).isEqualTo(state);
  }

  @Test
  void givesAJudgementOnlyForItsOwnStep() {
    repository.saveJudgement("orders", state.step().asStep(), abort);
    assertThat(repository.judgement("orders", state)).contains(abort);
    assertThat(repository.judgement("orders", Rules.resume(state, after(9), "resumed").state()))
        .isEmpty();
  }

  @Test
  void damagedNoteIsNotMistakenForNoLatch() {
    store.notes().put("orders", "state", STORED.substring(0, 50));
    assertThatThrownBy(() -> repository.state("orders")).isInstanceOf(StoreException.class);
  }
}
