package dev.turnout.capture.journal;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A sampled message that a live side finished successfully, with what it changed.
 *
 * @param age since its attempt ended
 * @param changes JSON, as in a side's {@code changes}
 */
public record LiveSample(
    String jobType, String side, String keyHash, Duration age, String changes) {
  private static final int MOST_PER_GROUP = 500;
  private static final int BATCH = 20;
  private static final int MOST_LISTED = 50_000;

  private record Listing(String message, String jobType, String side, String keyHash) {}

  private record Entry(
      String message,
      long attempt,
      @Nullable String change,
      @Nullable String outcome,
      int changes,
      boolean whole,
      Duration age) {}

  /** Gives the newest of each job type and side that were routed within that time, newest first. */
  public static void read(
      JournalDatabase database,
      String route,
      Duration since,
      Duration until,
      Consumer<LiveSample> each) {
    String now = database.catalog().get("now");
    List<Listing> listings =
        database.use(
            sql ->
                sql.list(
                    "SELECT message, job_type, side, key_hash FROM turnout_messages WHERE purpose IN (2, 3) AND route = ? AND written_at BETWEEN %1$s - ? AND %1$s - ? AND written_at > (SELECT installed_at FROM turnout_routes WHERE route = ?) ORDER BY id DESC LIMIT %2$d"
                        .formatted(now, MOST_LISTED),
                    row ->
                        new Listing(
                            row.getString(1), row.getString(2), row.getString(3), row.getString(4)),
                    route,
                    TimeUnit.MICROSECONDS.convert(since),
                    TimeUnit.MICROSECONDS.convert(until),
                    route));
    Map<List<String>, Integer> taken = new HashMap<>();
    List<Listing> chosen =
        listings.stream()
            .filter(
                one ->
                    taken.merge(List.of(one.jobType(), one.side()), 1, Integer::sum)
                        <= MOST_PER_GROUP)
            .toList();
    for (int from = 0; from < chosen.size(); from += BATCH) {
      List<Listing> batch = chosen.subList(from, Math.min(chosen.size(), from + BATCH));
      Map<String, List<Entry>> entries =
          entries(database, batch).stream().collect(Collectors.groupingBy(Entry::message));
      for (Listing listing : batch) {
        sample(listing, entries.getOrDefault(listing.message(), List.of())).ifPresent(each);
      }
    }
  }

  private static List<Entry> entries(JournalDatabase database, List<Listing> batch) {
    return database.use(
        sql ->
            sql.list(
                "SELECT j.message, j.attempt, t.json_fields, j.old_row, j.new_row, j.outcome, j.changes, j.problem, %s - j.written_at FROM turnout_journal j LEFT JOIN turnout_tables t ON t.table_name = j.table_name WHERE j.message IN (%s) ORDER BY j.id"
                    .formatted(
                        database.catalog().get("now"),
                        String.join(", ", Collections.nCopies(batch.size(), "?"))),
                row ->
                    new Entry(
                        row.getString(1),
                        row.getLong(2),
                        row.getString(3) == null
                            ? null
                            : "{%s,\"old\":%s,\"new\":%s}"
                                .formatted(row.getString(3), row.getString(4), row.getString(5)),
                        row.getString(6),
                        row.getInt(7),
                        row.getString(8) == null,
                        Duration.of(row.getLong(9), ChronoUnit.MICROS)),
                batch.stream().map(Listing::message).toArray()));
  }

  /** Those of the first attempt that succeeded, or of the last if none says how it ended. */
  private static Optional<LiveSample> sample(Listing listing, List<Entry> entries) {
    return entries.stream()
        .filter(entry -> "success".equals(entry.outcome()))
        .findFirst()
        .or(
            () ->
                entries.stream()
                    .filter(entry -> "unknown".equals(entry.outcome()))
                    .reduce((first, next) -> next))
        .filter(Entry::whole)
        .flatMap(
            end -> {
              List<String> changes =
                  entries.stream()
                      .filter(entry -> entry.attempt() == end.attempt())
                      .flatMap(entry -> Stream.ofNullable(entry.change()))
                      .toList();
              return changes.size() == end.changes()
                  ? Optional.of(
                      new LiveSample(
                          listing.jobType(),
                          listing.side(),
                          listing.keyHash(),
                          end.age(),
                          "[" + String.join(",", changes) + "]"))
                  : Optional.empty();
            });
  }
}
