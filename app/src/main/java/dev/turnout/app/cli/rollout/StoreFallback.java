package dev.turnout.app.cli.rollout;

import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Database;
import dev.turnout.rollout.commands.RouteControls;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds the running routers through the store when the file no longer loads. A mistake in the file,
 * or a variable that this shell lacks, must not prevent a status or a rollback.
 */
final class StoreFallback {
  private StoreFallback() {}

  /**
   * Throws the mistake unless the store that the file names has routers of the route. Without them
   * it could be the wrong store, since the mistake may be in the line that names it.
   *
   * @param route null for all
   */
  static <T> T ask(
      Path file,
      @Nullable String route,
      ConfigException mistake,
      BiFunction<Store, List<String>, T> question) {
    Database database =
        ConfigFile.storeOf(file).filter(StoreFallback::exists).orElseThrow(() -> mistake);
    try (Store store = new Store(database)) {
      List<String> routes =
          running(store, mistake).stream()
              .filter(name -> route == null || name.equals(route))
              .toList();
      if (routes.isEmpty()) {
        throw mistake;
      }
      return question.apply(store, routes);
    }
  }

  private static Collection<String> running(Store store, ConfigException mistake) {
    try {
      return new RouteControls(store).runningRoutes();
    } catch (StoreException e) {
      mistake.addSuppressed(e);
      throw mistake;
    }
  }

  static boolean exists(Database database) {
    return database.dialect() != Database.Dialect.SQLITE
        || Files.exists(Path.of(database.url().path()));
  }
}
