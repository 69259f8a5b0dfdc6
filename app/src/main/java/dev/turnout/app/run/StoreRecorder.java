package dev.turnout.app.run;

import dev.turnout.app.capture.RouteJournal;
import dev.turnout.messages.Job;
import dev.turnout.messages.Message;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.router.RouteRecorder;
import dev.turnout.router.shadow.ShadowCopy;
import dev.turnout.router.shadow.SkipCause;
import dev.turnout.shadowwriter.ShadowWriter;
import dev.turnout.store.Store;
import dev.turnout.store.tables.MirroredMessage;
import java.time.Instant;
import java.util.List;

/** Writes a route's ledger entries, parked messages and shadow copies to the store. */
record StoreRecorder(String route, Store store, ShadowWriter writer, RouteJournal journal)
    implements RouteRecorder {
  @Override
  public Instant now() {
    return store.clock().instant();
  }

  @Override
  public void routed(Instant time, List<RoutedMessage> entries) {
    writer.record(route, time, entries);
    journal.routed(entries);
  }

  @Override
  public boolean withholds(ShadowCopy copy, Runnable release) {
    return journal.withholds(copy.original().job().id(), release);
  }

  @Override
  public void skipped(SkipCause cause, int copies) {
    writer.skipped(route, cause.label(), copies);
  }

  @Override
  public void park(Message message, Job job, Side side, String reason) {
    store.parked().add(route, side, reason, message, job);
  }

  @Override
  public void store(List<ShadowCopy> copies) {
    Instant now = now();
    store.copies().addInert(route, copies.stream().map(copy -> stored(copy, now)).toList());
  }

  @Override
  public void keep(List<ShadowCopy> copies) {
    Instant now = now();
    copies.forEach(copy -> writer.keep(route, stored(copy, now)));
  }

  private static MirroredMessage stored(ShadowCopy copy, Instant at) {
    return new MirroredMessage(copy.message(), copy.original().job(), at);
  }
}
