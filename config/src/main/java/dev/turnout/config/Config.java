package dev.turnout.config;

import dev.turnout.connections.Database;
import java.nio.file.Path;
import java.util.Map;

/**
 * The parsed configuration file.
 *
 * @param routes by name, in the file's order
 */
public record Config(
    Path file,
    Database store,
    Retention retention,
    AdminConfig admin,
    ReportsConfig reports,
    Map<String, RouteConfig> routes) {}
