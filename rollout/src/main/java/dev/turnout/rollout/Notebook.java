package dev.turnout.rollout;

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
import dev.turnout.store.Change;
import dev.turnout.store.Notes;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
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
final class Notebook {

  private static final String STATE = "state";
  private static final String JUDGEMENT = "judgement";
  private static final String RECLAIM = "reclaim";
  private static final String SOURCE = "source";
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

  private final Notes notes;
  private final Clock clock;
  private Map<String, State> parsed = Map.of();

  Notebook(Store store) {
    notes = store.notes();
    clock = store.clock();
  }

  /** The time by the store's clock. */
  Instant now() {
    return clock.instant();
  }

  /** Every route's state. It is polled, so only changed notes are parsed. For one thread. */
  Function<String, State> states() {
    Map<String, String> all = notes.all(STATE);
    Map<String, State> known = new HashMap<>(parsed);
    known.keySet().retainAll(new HashSet<>(all.values()));
    parsed = known;
    return route -> {
      String note = all.get(route);
      return note == null
          ? State.NEW
          : known.computeIfAbsent(note, text -> read(text, State.class));
    };
  }

  State state(String route) {
    return stateIn(notes.get(route, STATE));
  }

  /** Applies a change to the stored state, with no other edit in between. */
  Move edit(String route, Function<State, Move> editor) {
    AtomicReference<Move> made = new AtomicReference<>();
    notes.edit(
        route,
        STATE,
        note -> {
          Move move = editor.apply(stateIn(note));
          made.set(move);
          return new Notes.Edit(
              write(move.state()),
              move.entries().stream().map(entry -> change(route, move.state(), entry)).toList());
        });
    return requireNonNull(made.get());
  }

  private Change change(String route, State state, Move.Entry entry) {
    return new Change(
        now(),
        route,
        (state.latch() == null ? state.share() : Percent.NONE).value(),
        state.mirror().value(),
        entry.cause(),
        entry.text(),
        entry.startsStep());
  }

  void judged(String route, Step step, Judgement judgement) {
    notes.put(route, JUDGEMENT, write(new Judged(step.since(), judgement)));
  }

  /** The latest judgement, if it is about the state's current step. */
  Optional<Judgement> judgement(String route, State state) {
    State.Settled step = state.step();
    return notes
        .get(route, JUDGEMENT)
        .map(note -> read(note, Judged.class))
        .filter(judged -> step != null && judged.step().equals(step.since()))
        .map(Judged::judgement);
  }

  void reclaiming(String route, Status.Reclaim progress) {
    notes.put(route, RECLAIM, write(progress));
  }

  Optional<Status.Reclaim> reclaim(String route) {
    return notes.get(route, RECLAIM).map(note -> read(note, Status.Reclaim.class));
  }

  void sawSource(String route, SourceWatch.Note seen) {
    notes.put(route, SOURCE, write(seen));
  }

  Optional<SourceWatch.Note> source(String route) {
    return notes.get(route, SOURCE).map(note -> read(note, SourceWatch.Note.class));
  }

  private static State stateIn(Optional<String> note) {
    return note.map(text -> read(text, State.class)).orElse(State.NEW);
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
