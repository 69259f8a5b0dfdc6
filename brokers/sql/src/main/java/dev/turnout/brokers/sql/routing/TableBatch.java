package dev.turnout.brokers.sql.routing;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.routing.PollingSource;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.client.BisectingWriter;
import dev.turnout.brokers.sql.client.JobsTable;
import dev.turnout.brokers.sql.client.LockedRows;
import dev.turnout.brokers.sql.client.RowReader.Row;
import dev.turnout.brokers.sql.client.SqlCondition;
import dev.turnout.brokers.sql.client.SqlSession;
import dev.turnout.messages.Message;
import dev.turnout.messages.MessageEdit;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Rows that were read together. Each change locks them and checks that they can still be taken. */
final class TableBatch implements PollingSource.PolledBatch {
  private record Move(Row row, String destination, @Nullable MessageEdit revision) {}

  private final TableWriteThread writeThread;
  private final boolean reclaims;
  private final boolean inOrder;
  private final Function<JobsTable, SqlCondition> takeable;
  private final List<Message> messages;
  private final IdentityHashMap<Message, Row> rows = new IdentityHashMap<>();

  /** Rows that were moved or that someone else took. Settling must not delete them. */
  private final Set<String> left = new HashSet<>();

  private CompletableFuture<List<SendResult>> lastSend =
      CompletableFuture.completedFuture(List.of());
  private boolean settled;
  private boolean changedAnything;

  private volatile boolean cutShort;

  TableBatch(
      TableWriteThread writeThread,
      Function<JobsTable, SqlCondition> takeable,
      boolean reclaims,
      boolean inOrder,
      List<Row> read) {
    this.inOrder = inOrder;
    this.reclaims = reclaims;
    this.writeThread = writeThread;
    this.takeable = takeable;
    messages = read.stream().<Message>map(Row::message).toList();
    read.forEach(row -> rows.put(row.message(), row));
  }

  @Override
  public List<Message> messages() {
    return messages;
  }

  @Override
  public boolean isSettled() {
    return settled;
  }

  @Override
  public boolean changedAnything() {
    return changedAnything;
  }

  /** Whether it stopped early, so that later rows would not overtake one that it had to skip. */
  boolean isCutShort() {
    return cutShort;
  }

  @Override
  public CompletableFuture<List<SendResult>> send(List<Send> sends) {
    List<Move> moves = new ArrayList<>(sends.size());
    for (Send send : sends) {
      Row row = requireNonNull(rows.get(send.message()));
      moves.add(new Move(row, send.destination().name(), send.revision()));
    }
    lastSend = writeThread.submit((session, table) -> write(session, table, moves));
    return lastSend;
  }

  private List<SendResult> write(SqlSession session, JobsTable table, List<Move> moves)
      throws SQLException {
    List<SendResult> results =
        cutShort
            ? Collections.nCopies(moves.size(), SendResult.GONE)
            : new BisectingWriter<Move>(
                    session, some -> move(session, table, some), SendResult.GONE)
                .all(moves, Move::destination);
    // A row reported as gone may only be locked or have lost a deadlock, and so still be waiting.
    cutShort = inOrder && results.contains(SendResult.GONE);
    for (int i = 0; i < moves.size(); i++) {
      if (!(results.get(i) instanceof SendResult.Refused)) {
        left.add(moves.get(i).row().label());
      }
      changedAnything |= results.get(i) instanceof SendResult.Confirmed;
    }
    return results;
  }

  private List<SendResult> move(SqlSession session, JobsTable table, List<Move> moves)
      throws SQLException {
    LockedRows locked = new LockedRows(session, table);
    Set<String> ours = new HashSet<>();
    for (Row row : locked.lock(moves.stream().map(Move::row).toList(), takeable.apply(table))) {
      ours.add(row.label());
    }
    ours.removeAll(left);
    Map<String, List<Move>> byDestination = new TreeMap<>();
    List<SendResult> results = new ArrayList<>();
    for (Move move : moves) {
      Row row = move.row();
      if (ours.contains(row.label())) {
        byDestination.computeIfAbsent(move.destination(), name -> new ArrayList<>()).add(move);
        results.add(new SendResult.Confirmed(row.label()));
      } else {
        results.add(SendResult.GONE);
      }
    }
    for (Map.Entry<String, List<Move>> group : byDestination.entrySet()) {
      if (reclaims) {
        RowReclaimer reclaimed = new RowReclaimer(session, table, group.getKey());
        List<LockedRows.Change> changes = new ArrayList<>();
        for (Move move : group.getValue()) {
          changes.add(reclaimed.change(move.row(), move.revision()));
        }
        locked.update(changes);
      } else {
        locked.update(
            group.getValue().stream().map(Move::row).toList(),
            Collections.singletonMap(table.column(ColumnRole.QUEUE), group.getKey()));
      }
      table.wake(session, group.getKey());
    }
    return results;
  }

  @Override
  public CompletableFuture<Boolean> settle() {
    settled = true;
    try {
      // Wait for the last send to succeed: until then its rows count as unsent, to be deleted.
      lastSend.join();
      return CompletableFuture.completedFuture(deleteUnsent());
    } catch (CompletionException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private boolean deleteUnsent() {
    List<Row> unsent = rows.values().stream().filter(row -> !left.contains(row.label())).toList();
    return unsent.isEmpty()
        || writeThread
            .submit((session, table) -> session.transaction(open -> delete(open, table, unsent)))
            .join();
  }

  private boolean delete(SqlSession session, JobsTable table, List<Row> unsent)
      throws SQLException {
    LockedRows locked = new LockedRows(session, table);
    changedAnything |= locked.delete(locked.lock(unsent, takeable.apply(table))) > 0;
    return true;
  }
}
