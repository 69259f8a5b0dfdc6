package dev.turnout.config;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * The settings of the nightly report.
 *
 * @param webhook where its summary is posted; a secret
 * @param showValues whether it shows row and payload values unmasked
 */
public record ReportsConfig(
    LocalTime at,
    ZoneId zone,
    Path directory,
    Duration keep,
    @Nullable URI webhook,
    boolean showValues) {
  @Override
  public String toString() {
    return "at " + at + " " + zone + " in " + directory;
  }
}
