package dev.turnout.app.dashboard.deadletters;

import dev.turnout.common.Json;
import dev.turnout.store.Store;
import dev.turnout.store.tables.NoteTable;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What came of a route's latest replay forms. It is kept in the store, so that a form that is sent
 * twice runs once, even if the two reach different routers.
 */
public record ReplayReceipts(Store store, String route) {
  private static final String NOTE = "replay forms";
  private static final int KEPT = 200;
  private static final Result BEGUN =
      new Result("This replay has begun, and has not said how it ended. Reload this page.", false);

  /**
   * @param complete whether every chosen letter was sent
   */
  public record Result(String text, boolean complete) {}

  record Receipt(String form, Result result) {}

  record Receipts(List<Receipt> newestFirst) {}

  /** Runs the replay, unless this form has been sent before. */
  void once(String form, Supplier<Result> replay) {
    AtomicBoolean first = new AtomicBoolean();
    store
        .notes()
        .edit(
            route,
            NOTE,
            note -> {
              Optional<Result> earlier = find(note, form);
              first.set(earlier.isEmpty());
              return with(note, new Receipt(form, earlier.orElse(BEGUN)));
            });
    if (first.get()) {
      Receipt receipt = new Receipt(form, replay.get());
      store.notes().edit(route, NOTE, note -> with(note, receipt));
    }
  }

  Optional<Result> of(String form) {
    return find(store.notes().get(route, NOTE), form);
  }

  private static Optional<Result> find(Optional<String> note, String form) {
    return read(note).filter(each -> each.form().equals(form)).map(Receipt::result).findFirst();
  }

  private static NoteTable.Edit with(Optional<String> note, Receipt receipt) {
    Stream<Receipt> others = read(note).filter(each -> !each.form().equals(receipt.form()));
    List<Receipt> kept = Stream.concat(Stream.of(receipt), others).limit(KEPT).toList();
    return new NoteTable.Edit(Json.write(new Receipts(kept)), List.of());
  }

  private static Stream<Receipt> read(Optional<String> note) {
    return note.flatMap(text -> Json.read(text, Receipts.class)).stream()
        .flatMap(receipts -> receipts.newestFirst().stream());
  }
}
