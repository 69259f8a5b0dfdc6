package dev.turnout.app.check;

import static java.util.Objects.requireNonNull;

import dev.turnout.config.AdminConfig;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Database;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import dev.turnout.store.tables.HashedFieldTable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;

/** Checks the store, HTTP address and report folder. It creates no SQLite file and no folder. */
public final class ProcessCheck {
  private final CheckResult found = new CheckResult();

  private ProcessCheck() {}

  public static CheckResult of(Config config) {
    ProcessCheck check = new ProcessCheck();
    check.store(config);
    check.admin(config.admin());
    check.writable(config.reports().directory(), "reports.directory");
    return check.found;
  }

  private void store(Config config) {
    if (config.store().dialect() == Database.Dialect.SQLITE) {
      Path file = Path.of(config.store().url().path());
      // SQLite keeps its journal beside the file.
      writable(requireNonNull(file.getParent()), "store");
      if (!Files.exists(file)) {
        return;
      }
      if (!Files.isWritable(file)) {
        found.fail("This user may not write " + file + "; change its owner, or `store`.");
      }
    }
    try (Store store = new Store(config.store())) {
      config.routes().keySet().forEach(store.counts()::of);
      store.checkKeys();
      for (RouteConfig route : config.routes().values()) {
        if (route.hash() != null) {
          new HashedFieldTable(store.notes())
              .warning(route.name(), route.hash().fields())
              .ifPresent(found::warn);
        }
      }
    } catch (StoreException e) {
      found.fail(String.valueOf(e.getMessage()));
    }
  }

  private void writable(Path folder, String key) {
    Path nearest = folder;
    while (!Files.exists(nearest)) {
      nearest = requireNonNull(nearest.getParent());
    }
    if (!Files.isDirectory(nearest) || !Files.isWritable(nearest)) {
      found.fail(
          "%s is not a folder that this user may write to; mend that, or change `%s`."
              .formatted(nearest, key));
    }
  }

  private void admin(AdminConfig admin) {
    if (admin.tls() != null) {
      try {
        admin.tls().keyManagers();
      } catch (ConfigException e) {
        found.fail("admin.tls: " + e.getMessage());
      }
    } else if (!AdminConfig.isLoopback(admin.host())) {
      found.warn(
          "Tokens reach %s in clear text; add `admin.tls`, unless a proxy or mesh encrypts them."
              .formatted(admin));
    }
    if (!canListen(admin.host(), 0)) {
      found.fail(admin.host() + " is no address of this machine; change `admin.listen`.");
    } else if (!canListen(admin.host(), admin.port())) {
      found.warn(
          "Cannot listen on "
              + admin
              + "; unless this file's router is running, change `admin.listen`.");
    }
  }

  private static boolean canListen(String host, int port) {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(host, port));
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
