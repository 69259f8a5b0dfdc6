package dev.turnout.capture.install;

import static java.util.Objects.requireNonNull;

import dev.turnout.capture.CaptureConfig;
import dev.turnout.capture.CaptureException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** Finds out whether capture, as it is installed, still fits the schema and the configuration. */
public final class CaptureStatus {
  private static final int LISTED = 5;

  private CaptureStatus() {}

  /** A sentence on why capture cannot be trusted, with the fix. Empty when all is well. */
  public static Optional<String> problem(String route, CaptureConfig config, boolean withSandbox) {
    try (InspectedDatabase production = InspectedDatabase.open(config.database())) {
      DatabaseState.InstalledRoute installed = production.state().routes().get(route);
      if (installed == null) {
        return Optional.of(
            "Capture is not installed; run `turnout capture install %s`.".formatted(route));
      }
      List<Table> captured = production.state().captured(production.state().routes(), route);
      List<String> faults = new ArrayList<>(faults(production, captured));
      if (!Objects.equals(installed.tables(), config.tables())) {
        faults.add("`capture.tables` has changed");
      }
      captured.stream()
          .filter(table -> !production.isUnchanged(table))
          .forEach(table -> faults.add("table " + table.name() + " is new or has changed"));
      production.state().signatures().keySet().stream()
          .filter(name -> !production.state().tables().containsKey(name))
          .forEach(name -> faults.add("table " + name + " is gone"));
      if (faults.isEmpty() && withSandbox) {
        faults.addAll(sandboxFaults(route, config, production, captured));
      }
      return faults.isEmpty()
          ? Optional.empty()
          : Optional.of(
              "Capture is stale: %s%s. Run `turnout capture install %s`."
                  .formatted(
                      faults.stream().limit(LISTED).collect(Collectors.joining(", ")),
                      faults.size() > LISTED ? ", and more" : "",
                      route));
    } catch (CaptureException e) {
      return Optional.ofNullable(e.getMessage());
    }
  }

  private static List<String> faults(InspectedDatabase database, List<Table> captured) {
    List<String> faults = new ArrayList<>();
    if (!database.hasJournal()) {
      faults.add("the journal is missing or altered");
    }
    if (!database.state().routines().containsAll(database.script().routineNames())) {
      faults.add("a routine is missing");
    }
    captured.stream()
        .filter(
            table ->
                database.state().signatures().containsKey(table.name())
                    && !database.hasTriggers(table, captured))
        .forEach(table -> faults.add("a trigger of " + table.name() + " is missing or disabled"));
    return faults;
  }

  private static List<String> sandboxFaults(
      String route, CaptureConfig config, InspectedDatabase production, List<Table> captured) {
    boolean rewindsInProduction =
        requireNonNull(production.state().routes().get(route)).rewindsInProduction();
    if (config.sandbox().equals(config.database())) {
      return rewindsInProduction ? List.of() : List.of("`capture.sandbox` has changed");
    }
    try (InspectedDatabase sandbox = InspectedDatabase.open(config.sandbox())) {
      if (production.isSameAs(sandbox) != rewindsInProduction) {
        return List.of("`capture.sandbox` has changed");
      } else if (!sandbox.state().routes().containsKey(route)) {
        return List.of("the sandbox does not have it");
      }
      List<String> faults = new ArrayList<>(faults(sandbox, captured));
      for (Table table : captured) {
        Table copy = sandbox.state().tables().get(table.name());
        if (copy == null || !copy.hasColumnsOf(table)) {
          faults.add("table " + table.name() + " differs from production's");
        }
      }
      return faults.stream().map(fault -> "in the sandbox " + fault).toList();
    }
  }
}
