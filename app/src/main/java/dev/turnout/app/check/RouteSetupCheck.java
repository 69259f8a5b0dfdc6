package dev.turnout.app.check;

import static java.util.Objects.requireNonNull;

import dev.turnout.app.RouteConnections;
import dev.turnout.app.delivery.EndpointCheck;
import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.sql.TableSettings;
import dev.turnout.capture.CaptureConfig;
import dev.turnout.capture.CaptureException;
import dev.turnout.capture.calls.RecordingCipher;
import dev.turnout.capture.install.CaptureStatus;
import dev.turnout.capture.journal.JournalDatabase;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.config.AbortLimits;
import dev.turnout.config.Config;
import dev.turnout.config.EndpointConfig;
import dev.turnout.config.Invariant;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.RowsConfig;
import dev.turnout.config.SideConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Database;
import dev.turnout.connections.Keyring;
import dev.turnout.messages.Side;
import dev.turnout.rows.InvariantViolations;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.RowsPreflight;
import dev.turnout.schemas.SchemaRegistry;
import dev.turnout.shadowwriter.files.OutcomeSample;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks a route's broker and each source of its evidence. It takes and changes no message. */
public final class RouteSetupCheck {
  private final RouteConfig route;
  private final CheckResult found = new CheckResult();

  private RouteSetupCheck(RouteConfig route) {
    this.route = route;
  }

  /** With {@code create}, it makes the destinations and dead-letter queues that are missing. */
  public static CheckResult of(Config config, RouteConfig route, boolean create) {
    RouteSetupCheck check = new RouteSetupCheck(route);
    try (RouteConnections connections = new RouteConnections(route)) {
      check.attempt("", () -> check.queues(connections.broker(), create));
      connections.failureTables().forEach(table -> check.attempt("", () -> table.since(null)));
    }
    check.schemas(create);
    check.outcomes(requireNonNull(config.file().toAbsolutePath().normalize().getParent()));
    for (Side side : Side.values()) {
      EndpointConfig endpoint = route.endpoint(side);
      if (endpoint != null) {
        EndpointCheck.run(side, endpoint, check.getsMessages(side), check.found);
        check.attempt("", () -> check.consumerColumns(endpoint));
      }
    }
    if (route.capture() != null) {
      CaptureConfig capture = route.capture();
      CaptureStatus.problem(route.name(), capture, true)
          .ifPresentOrElse(check.found::fail, () -> check.recordings(capture.database()));
    }
    route.rows().forEach(check::rows);
    route.abort().invariants().forEach(check::invariant);
    check.limits();
    return check.found;
  }

  /** Each live worker encrypts its own calls, so only a recording shows whether it has the key. */
  private void recordings(Database production) {
    Keyring keys = production.keys();
    if (keys == null) {
      return;
    }
    String newest =
        "SELECT j.calls FROM turnout_journal j JOIN turnout_messages m ON m.message = j.message WHERE m.route = ? AND j.calls IS NOT NULL ORDER BY j.id DESC LIMIT 1";
    try (JournalDatabase journal = new JournalDatabase(production)) {
      Optional.of(journal.use(sql -> sql.text(newest, route.name())))
          .filter(calls -> !calls.isEmpty())
          .flatMap(calls -> RecordingCipher.problem(keys, calls))
          .ifPresent(
              problem ->
                  found.warn(
                      "The newest recording of calls %s; give the live workers `capture.key` as TURNOUT_CAPTURE_KEY."
                          .formatted(problem)));
    } catch (CaptureException e) {
      found.fail(String.valueOf(e.getMessage()));
    }
  }

  /** Records a step's failure and carries on, so that one problem does not hide the next. */
  private void attempt(String subject, Runnable step) {
    try {
      step.run();
    } catch (BrokerException | RowsException | ConfigException e) {
      if (!found.errors().contains(subject + e.getMessage())) {
        found.fail(subject + e.getMessage());
      }
    }
  }

  private void queues(Broker broker, boolean create) {
    List<Finding> findings = broker.check();
    List<QueueRef> missing =
        findings.stream()
            .filter(finding -> finding.kind() == Finding.Kind.MISSING)
            .map(Finding::queue)
            .distinct()
            .toList();
    // A missing source is likely a typo, and the other queues take their settings from it.
    if (create && missing.contains(route.topology().source())) {
      found.warn("Nothing is created until the source exists.");
    } else if (create) {
      for (QueueRef queue : missing) {
        broker.create(queue);
        found.created().add(queue.name());
      }
    }
    for (Finding finding : found.created().isEmpty() ? findings : broker.check()) {
      (finding.isError() ? found.errors() : found.warnings()).add(finding.text() + fix(finding));
    }
    QueueRef candidate = route.topology().candidate();
    if (candidate != null) {
      try {
        broker.latch(candidate).check();
      } catch (BrokerException e) {
        found.warn(e.getMessage() + " Until then, only the store keeps a rollback.");
      }
    }
  }

  private void schemas(boolean create) {
    if (route.layout().schemas() instanceof SchemaRegistry registry) {
      SchemaRegistry.Findings findings =
          registry.check(
              route.topology().source().name(),
              route.topology().destinations().stream().map(QueueRef::name).toList(),
              create);
      found.created().addAll(findings.created());
      found.errors().addAll(findings.errors());
      found.warnings().addAll(findings.warnings());
    }
  }

  /** A table needs more columns to be consumed than to be routed. Opening one changes nothing. */
  private void consumerColumns(EndpointConfig endpoint) {
    if (route.broker() instanceof TableSettings) {
      try (Intake intake = endpoint.intakes().apply(endpoint.spec())) {
        intake.open();
      }
    }
  }

  private String fix(Finding finding) {
    if (finding.kind() != Finding.Kind.MISSING) {
      return "";
    }
    return finding.queue().equals(route.topology().source())
        ? " Correct that name or `broker`, or let the application create it."
        : " Run `turnout check --create`.";
  }

  private void outcomes(Path folder) {
    Map<Path, Side> owners = new HashMap<>();
    for (Side side : Side.values()) {
      SideConfig config = route.sides().get(side);
      if (config == null || config.outcomes().isEmpty()) {
        continue;
      }
      try {
        OutcomeSample sample = OutcomeSample.of(folder, config);
        for (Path file : sample.files()) {
          Side owner = owners.computeIfAbsent(file.toRealPath(), unclaimed -> side);
          if (owner != side) {
            found.fail(
                "%s is among the outcomes of both %s and %s; give each side its own files."
                    .formatted(file, owner.label(), side.label()));
            break;
          }
        }
        judge(side, config, sample);
      } catch (AccessDeniedException e) {
        found.fail(
            "This user may not read %s; add it to the group that owns the logs."
                .formatted(e.getFile()));
      } catch (IOException e) {
        found.fail(
            "The %s side's outcomes cannot be read (%s); correct `outcomes`."
                .formatted(side.label(), e.getMessage()));
      }
    }
  }

  private void judge(Side side, SideConfig config, OutcomeSample sample) {
    String globs = String.join(" or ", config.outcomes());
    if (sample.files().isEmpty()) {
      if (getsMessages(side)) {
        found.warn(
            "No file matches %s yet; have the %s consumer log its outcomes there."
                .formatted(globs, side.label()));
      }
    } else if (sample.bad() > 0 && sample.outcomes() == 0) {
      found.fail(
          "No recent %s outcome can be read. In %s.".formatted(side.label(), sample.firstBad()));
    } else if (sample.bad() > 0) {
      found.warn(
          "%d of %d recent %s outcomes cannot be read. In %s."
              .formatted(
                  sample.bad(), sample.bad() + sample.outcomes(), side.label(), sample.firstBad()));
    } else if (sample.outcomes() == 0 && getsMessages(side)) {
      found.warn(
          "The last lines of %s hold no outcome; log one JSON line per attempt, with `outcome`."
              .formatted(globs));
    }
    if (sample.unjoinable() > 0) {
      found.warn(
          "%d of %d recent %s outcomes have no `message_id`; add it, so that they join their messages."
              .formatted(sample.unjoinable(), sample.outcomes(), side.label()));
    }
  }

  private boolean getsMessages(Side side) {
    return switch (side) {
      case LEGACY -> true;
      case CANDIDATE -> route.split().share().buckets() > 0;
      case SHADOW ->
          !route.split().mirror().isNone()
              || (route.plan() != null && route.plan().steps().contains(Percent.NONE));
    };
  }

  private void rows(RowsConfig rows) {
    String subject = "rows." + rows.name() + ": ";
    attempt(subject, () -> RowsPreflight.run(rows, Side.SHADOW));
    if (!rows.candidate().equals(rows.legacy())) {
      attempt(subject, () -> RowsPreflight.run(rows, Side.CANDIDATE));
    }
  }

  private void invariant(Invariant invariant) {
    String subject = "abort.invariants." + invariant.name() + ": ";
    attempt(
        subject,
        () -> {
          InvariantViolations violations = InvariantViolations.read(invariant);
          if (violations.rows() > 0) {
            found.warn(
                "%sthe query returns %s already, with the route's key taken from the column %s. Only new ones abort; repair these, or leave them out."
                    .formatted(
                        subject,
                        ReportText.count(violations.rows(), "row"),
                        violations.keyColumn()));
          }
        });
  }

  /** Warns of limits that have nothing to measure, since those can never pass. */
  private void limits() {
    AbortLimits limits = route.abort();
    if (limits.rowMismatch() != null && route.rows().isEmpty() && route.capture() == null) {
      found.warn("abort.row_mismatch has no rows to judge; add `rows`, or remove it.");
    }
    for (Side side : List.of(Side.CANDIDATE, Side.SHADOW)) {
      SideConfig config = route.sides().get(side);
      if (limits.dlqArrivals() != null
          && getsMessages(side)
          && route.topology().queue(side) != null
          && !route.topology().dlqs().containsKey(side)
          && (config == null || config.failureTable() == null)) {
        found.warn(
            "abort.dlq_arrivals cannot be judged on the %s side; give it a `dlq`."
                .formatted(side.label()));
      }
    }
  }
}
