package dev.turnout.shadowwriter.files;

import static java.util.Objects.requireNonNull;

import dev.turnout.common.LoggedRoute;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.SideConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.tables.SideReading;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.function.ObjDoubleConsumer;
import java.util.regex.PatternSyntaxException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the new lines of outcome files into the store, and stores whether the files could be read.
 * Any number of processes may do so at once.
 */
public final class OutcomeFiles {
  private static final Logger LOG = LoggerFactory.getLogger(OutcomeFiles.class);

  /** Limits the passes that run at once, since each holds megabytes of lines. */
  private static final Semaphore PASSES = new Semaphore(2, true);

  private final Store store;
  private final ReadingReplica replica;
  private final Path folder;
  private final ObjDoubleConsumer<String> progress;

  public OutcomeFiles(Store store, Config config) {
    this(store, config, (file, part) -> {});
  }

  /** {@code progress} is told which part of a large file has been read. */
  public OutcomeFiles(Store store, Config config, ObjDoubleConsumer<String> progress) {
    this(store, config, progress, ReadingReplica.HERE);
  }

  OutcomeFiles(
      Store store, Config config, ObjDoubleConsumer<String> progress, ReadingReplica replica) {
    this.replica = replica;
    this.progress = progress;
    this.store = store;
    this.folder = requireNonNull(config.file().toAbsolutePath().normalize().getParent());
  }

  /** Returns once every line that was complete at the call is stored, or its file has failed. */
  public void read(RouteConfig route) {
    Map<String, Side> owners = new HashMap<>();
    for (Side side : Side.values()) {
      SideConfig config = route.sides().get(side);
      if (config != null && !config.outcomes().isEmpty()) {
        note(route, read(route, side, config.outcomes(), owners));
      }
    }
    new ShadowFolderCheck(store, route, folder, replica.watchdog()).search(owners.keySet());
  }

  private SideReading read(
      RouteConfig route, Side side, List<String> patterns, Map<String, Side> owners) {
    while (true) {
      try {
        FileListing listing = FileListing.of(folder, patterns, replica.watchdog());
        for (LogFile file : listing.files()) {
          Side owner = owners.computeIfAbsent(file.identity(), unclaimed -> side);
          if (owner != side) {
            return failed(
                side,
                "%s is also among the %s side's outcomes; give each side its own files."
                    .formatted(file.path(), owner.label()));
          }
        }
        FileTailer.FileSummary summary = pass(route, side, listing);
        List<String> torn = summary.torn();
        String doubt = torn.isEmpty() ? null : torn.get(0) + " ends in a half-written line.";
        if (summary.files() == 0) {
          doubt = "No file matches " + String.join(" or ", patterns) + ".";
        }
        Instant now = store.clock().instant();
        return new SideReading(
            side, SideReading.Subject.FILES, now, (long) summary.files(), null, null, doubt);
      } catch (FileTailer.StalePassException e) {
        LOG.debug("The {} outcomes moved on; reading them again", side.label());
      } catch (AccessDeniedException e) {
        return failed(
            side,
            "Turnout's user may not read %s; add that user to the group that owns it, and restart Turnout. No outcome is lost while the file is kept."
                .formatted(e.getFile()));
      } catch (IOException e) {
        return failed(side, "An outcome file cannot be read: " + e.getMessage() + ".");
      } catch (PatternSyntaxException e) {
        return failed(side, e.getPattern() + " is not a file pattern: " + e.getDescription() + ".");
      }
    }
  }

  private FileTailer.FileSummary pass(RouteConfig route, Side side, FileListing listing)
      throws IOException, FileTailer.StalePassException {
    PASSES.acquireUninterruptibly();
    try {
      return new FileTailer(store, route, side, folder, progress, replica).read(listing);
    } finally {
      PASSES.release();
    }
  }

  private SideReading failed(Side side, String why) {
    return SideReading.failed(side, SideReading.Subject.FILES, store.clock().instant(), why);
  }

  /** Stores the state of a side's files, but only when it has changed. */
  private void note(RouteConfig route, SideReading own) {
    Side side = own.side();
    SideReading last = store.readings().latest(route.name(), side, own.subject()).orElse(null);
    SideReading reading = own;
    if (!own.known() || (last != null && !last.known())) {
      reading =
          new FileReadFailures(store, route.name(), side)
              .report(replica.host(), own.known() ? null : own.doubt())
              .map(why -> failed(side, why))
              .orElse(own);
    }
    if (last == null || !Objects.equals(last.doubt(), reading.doubt())) {
      store.readings().add(route.name(), List.of(reading));
      if (!reading.known()) {
        LOG.error("Route {}: {}", new LoggedRoute(route.name()), reading.doubt());
      }
    }
  }
}
