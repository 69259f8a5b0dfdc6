package dev.turnout.comparator;

import dev.turnout.comparator.report.Report;
import dev.turnout.comparator.tally.HeapWatchdog;
import dev.turnout.config.Config;
import dev.turnout.config.ReportsConfig;
import dev.turnout.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes a report for each day that ends at {@code reports.at}. */
public final class NightlyReport {
  private static final Logger LOG = LoggerFactory.getLogger(NightlyReport.class);
  private static final int NIGHTS_CAUGHT_UP = 7;

  private final Store store;
  private @Nullable Report unannounced;

  public NightlyReport(Store store) {
    this.store = store;
  }

  /**
   * Call it every minute. It blocks while it writes what is due, missed nights included. It throws
   * {@link StoreException} or {@link UncheckedIOException}, and the next call tries again.
   *
   * @return the HTML files that it wrote
   */
  public synchronized List<Path> writeIfDue(Config config, Instant now) {
    ReportsConfig reports = config.reports();
    List<Path> written;
    try {
      written = write(config, now);
    } catch (IOException e) {
      throw new UncheckedIOException(
          "The nightly report cannot be written in " + reports.directory() + ".", e);
    }
    if (unannounced != null
        && (reports.webhook() == null || Webhook.post(reports.webhook(), unannounced))) {
      unannounced = null;
    }
    return written;
  }

  private List<Path> write(Config config, Instant now) throws IOException {
    ReportsConfig reports = config.reports();
    ReportFolder folder = new ReportFolder(reports.directory());
    LocalDate today = now.atZone(reports.zone()).toLocalDate();
    LocalDate due = end(today, reports).isAfter(now) ? today.minusDays(1) : today;
    List<LocalDate> existing = folder.dates();
    LocalDate last =
        existing.stream().filter(date -> !date.isAfter(today)).findFirst().orElse(due.minusDays(1));
    List<Path> written = new ArrayList<>();
    // Once `at` has moved to later in the day, today's report is extended to the new time.
    PastReport cutShort =
        folder
            .read(today)
            .filter(past -> due.equals(today))
            .filter(past -> past.to().filter(end(today, reports)::isAfter).isPresent())
            .orElse(null);
    LocalDate first = Collections.max(List.of(last, due.minusDays(NIGHTS_CAUGHT_UP))).plusDays(1);
    for (LocalDate date = cutShort == null ? first : today;
        !date.isAfter(due);
        date = date.plusDays(1)) {
      Instant end = end(date, reports);
      // A report starts where the one before ended, whatever `at` was then.
      Instant start =
          (cutShort == null
                  ? folder.read(date.minusDays(1)).flatMap(PastReport::to)
                  : cutShort.from())
              .filter(end::isAfter)
              .orElse(end(date.minusDays(1), reports));
      Period day = new Period(start, end);
      Report report =
          new ReportGenerator(config, store, new HeapWatchdog())
              .report(List.copyOf(config.routes().keySet()), day, reports.showValues());
      written.add(folder.write(date, report));
      LOG.info(
          "Wrote the report of {} in {}: {}", date, reports.directory(), report.verdict().label());
      // On a first start, an empty report of the night before is not sent to the webhook.
      unannounced = existing.isEmpty() && empty(report) ? null : report;
    }
    if (!written.isEmpty()) {
      for (LocalDate date : existing) {
        if (end(date, reports).plus(reports.keep()).isBefore(now)) {
          folder.delete(date);
        }
      }
      folder.relink();
      folder.writeIndex();
    }
    return written;
  }

  private static boolean empty(Report report) {
    // A route with no sides could not be judged, which is worth announcing.
    return report.routes().values().stream()
        .allMatch(
            route ->
                !route.sides().isEmpty()
                    && route.sides().values().stream()
                        .allMatch(side -> side.attempts() == 0 && side.accounting() == null));
  }

  private static Instant end(LocalDate date, ReportsConfig reports) {
    return date.atTime(reports.at()).atZone(reports.zone()).toInstant();
  }
}
