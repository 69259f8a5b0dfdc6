package dev.turnout.rollout.state;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.turnout.comparator.guard.Judgement;
import dev.turnout.comparator.guard.Step;
import dev.turnout.config.Percent;
import dev.turnout.rollout.alerts.SourceWatch;
import dev.turnout.rollout.commands.Status;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import dev.turnout.store.tables.HistoryEntry;
import dev.turnout.store.tables.NoteTable;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/** Reads and writes the rollout's JSON notes in the store. Fails with {@link StoreException}. */
public final class RolloutRepository {

  private static final String STATE = "state";
  private static final String JUDGEMENT = "judgement";
  private static final String RECLAIM = "reclaim";
  private static final String SOURCE = "source";
  private static final String BROKER_MARK = "broker latch";
  private static final String FED_QUEUES = "fed queues";
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .addModule(new JavaTimeModule())
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
          .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
          .disable(SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();

  private record Judged(Instant step, Judgement judgement) {}

  private final NoteTable notes;
  private final Clock clock;
  private Map<String, RolloutState> parsed = Map.of();

  public RolloutRepository(Store store) {
    notes = store.notes();
    clock = store.clock();
  }

  /** The time by the store's clock. */
  public Instant now() {
    return clock.instant();
  }

  /** Every route's state. It is polled, so only changed notes are parsed. For one thread. */
  public Function<String, RolloutState> states() {
    Map<String, String> all = notes.all(STATE);
    Map<String, RolloutState> known = new HashMap<>(parsed);
    known.keySet().retainAll(new HashSet<>(all.values()));
    parsed = known;
    return route -> {
      String note = all.get(route);
      return note == null
          ? RolloutState.NEW
          : known.computeIfAbsent(note, text -> read(text, RolloutState.class));
    };
  }

  public RolloutState state(String route) {
    return stateIn(notes.get(route, STATE));
  }

  /** Applies a change to the stored state, with no other edit in between. */
  public StateChange edit(String route, Function<RolloutState, StateChange> editor) {
    AtomicReference<StateChange> made = new AtomicReference<>();
    notes.edit(
        route,
        STATE,
        note -> {
          StateChange change = editor.apply(stateIn(note));
          made.set(change);
          return new NoteTable.Edit(
              write(change.state()),
              change.entries().stream()
                  .map(entry -> change(route, change.state(), entry))
                  .toList());
        });
    return requireNonNull(made.get());
  }

  private HistoryEntry change(String route, RolloutState state, StateChange.Entry entry) {
    return new HistoryEntry(
        now(),
        route,
        (state.latch() == null ? state.share() : Percent.NONE).value(),
        state.mirror().value(),
        entry.cause(),
        entry.text(),
        entry.startsStep());
  }

  public void saveJudgement(String route, Step step, Judgement judgement) {
    notes.put(route, JUDGEMENT, write(new Judged(step.since(), judgement)));
  }

  /** The latest judgement, if it is about the state's current step. */
  public Optional<Judgement> judgement(String route, RolloutState state) {
    RolloutState.StoredStep step = state.step();
    return notes
        .get(route, JUDGEMENT)
        .map(note -> read(note, Judged.class))
        .filter(judged -> step != null && judged.step().equals(step.since()))
        .map(Judged::judgement);
  }

  public void saveReclaim(String route, Status.Reclaim progress) {
    notes.put(route, RECLAIM, write(progress));
  }

  public Optional<Status.Reclaim> reclaim(String route) {
    return notes.get(route, RECLAIM).map(note -> read(note, Status.Reclaim.class));
  }

  public void saveSource(String route, SourceWatch.Note seen) {
    notes.put(route, SOURCE, write(seen));
  }

  public Optional<SourceWatch.Note> source(String route) {
    return notes.get(route, SOURCE).map(note -> read(note, SourceWatch.Note.class));
  }

  /** Notes what the broker was last seen to hold, for commands that cannot reach it. */
  public void saveBrokerMark(String route, LatchMark mark) {
    notes.put(route, BROKER_MARK, write(mark));
  }

  /** Whether the broker was last seen to hold the latch that the store has. */
  public boolean isLatchInBroker(String route) {
    Latch latch = state(route).latch();
    LatchMark mark =
        notes
            .get(route, BROKER_MARK)
            .map(note -> read(note, LatchMark.class))
            .orElse(LatchMark.NONE);
    return latch != null && mark.held() && mark.latches().contains(latch.id());
  }

  public FedQueues fedQueues(String route) {
    return notes
        .get(route, FED_QUEUES)
        .map(note -> read(note, FedQueues.class))
        .orElse(FedQueues.NONE);
  }

  public void saveFedQueues(String route, FedQueues fed) {
    notes.put(route, FED_QUEUES, write(fed));
  }

  private static RolloutState stateIn(Optional<String> note) {
    return note.map(text -> read(text, RolloutState.class)).orElse(RolloutState.NEW);
  }

  private static String write(Record value) {
    try {
      return JSON.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static <T extends Record> T read(String note, Class<T> type) {
    try {
      return JSON.readValue(note, type);
    } catch (JsonProcessingException e) {
      throw new StoreException("A note in the store is damaged: " + e.getOriginalMessage(), e);
    }
  }
}
