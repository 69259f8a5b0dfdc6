package dev.turnout.brokers.sql.client;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.routing.SendResult;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes many rows in one transaction, without letting one bad row stop the rest. */
public final class BisectingWriter<T> {
  /** After this many rejections in a row, the table is assumed to reject the whole queue. */
  private static final int MOST_REJECTIONS = 8;

  public interface Write<T> {
    List<SendResult> of(List<T> items) throws SQLException;
  }

  private final SqlSession session;
  private final Write<T> write;
  private final SendResult contended;
  private SendResult rejection = new SendResult.Refused("the table rejected it");
  private int rejectedInARow;

  /**
   * @param contended the result for rows whose transaction lost a lock
   */
  public BisectingWriter(SqlSession session, Write<T> write, SendResult contended) {
    this.session = session;
    this.write = write;
    this.contended = contended;
  }

  /** Writes all rows at once. If a constraint or trigger objects, retries queue by queue. */
  public List<SendResult> all(List<T> items, Function<T, String> queue) throws SQLException {
    List<SendResult> together = attempt(items);
    if (together != null) {
      return together;
    }
    Map<String, Iterator<SendResult>> byQueue = new HashMap<>();
    for (var group : items.stream().collect(Collectors.groupingBy(queue)).entrySet()) {
      rejectedInARow = 0;
      byQueue.put(group.getKey(), isolate(group.getValue()).iterator());
    }
    return items.stream().map(i -> requireNonNull(byQueue.get(queue.apply(i))).next()).toList();
  }

  /** Halves a rejected group until the rejected rows stand alone. */
  private List<SendResult> isolate(List<T> items) throws SQLException {
    if (rejectedInARow >= MOST_REJECTIONS) {
      return Collections.nCopies(items.size(), rejection);
    }
    List<SendResult> together = attempt(items);
    if (together != null) {
      rejectedInARow = 0;
      return together;
    }
    if (items.size() == 1) {
      rejectedInARow++;
      return List.of(rejection);
    }
    int half = items.size() / 2;
    List<SendResult> results = new ArrayList<>(isolate(items.subList(0, half)));
    results.addAll(isolate(items.subList(half, items.size())));
    return results;
  }

  /** Null when the table rejected some row, and so took none. */
  private @Nullable List<SendResult> attempt(List<T> items) throws SQLException {
    try {
      return items.isEmpty() ? List.of() : session.transaction(open -> write.of(items));
    } catch (SQLException e) {
      if (TableErrors.isContention(session.dialect(), e)) {
        return Collections.nCopies(items.size(), contended);
      }
      if (TableErrors.isTimeout(e)) {
        // Halving the rows would wait as long again for each half.
        rejectedInARow = MOST_REJECTIONS;
        rejection = new SendResult.Refused("the table did not take it in time");
        return null;
      }
      if (!TableErrors.isRejection(session.dialect(), e)) {
        throw e;
      }
      rejection = new SendResult.Refused("the table rejected it: " + TableErrors.reason(e));
      return null;
    }
  }
}
