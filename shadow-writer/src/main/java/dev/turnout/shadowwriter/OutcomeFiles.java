package dev.turnout.shadowwriter;

import static java.util.Objects.requireNonNull;

import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.SideConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.Reading;
import dev.turnout.store.Store;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ObjDoubleConsumer;
import java.util.regex.PatternSyntaxException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the new lines of outcome files into the store, and notes there how that went. Any number of
 * processes may do so at once.
 */
public final class OutcomeFiles {
  private static final Logger LOG = LoggerFactory.getLogger(OutcomeFiles.class);

  private final Store store;
  private final Path folder;
  private final ObjDoubleConsumer<String> progress;

  public OutcomeFiles(Store store, Config config) {
    this(store, config, (file, part) -> {});
  }

  /** {@code progress} is told which part of a large file has been read. */
  public OutcomeFiles(Store store, Config config, ObjDoubleConsumer<String> progress) {
    this.progress = progress;
    this.store = store;
    this.folder = requireNonNull(config.file().toAbsolutePath().normalize().getParent());
  }

  /** Returns once every line that was complete at the call is stored. */
  public void read(RouteConfig route) {
    Map<String, Side> owners = new HashMap<>();
    for (Side side : Side.values()) {
      SideConfig config = route.sides().get(side);
      if (config != null && !config.outcomes().isEmpty()) {
        note(route, readToTheEnd(route, side, config.outcomes(), owners));
      }
    }
  }

  private Reading readToTheEnd(
      RouteConfig route, Side side, List<String> patterns, Map<String, Side> owners) {
    while (true) {
      try {
        return read(route, side, patterns, owners);
      } catch (Tail.Overtaken e) {
        LOG.debug("The {} outcomes moved on; reading them again", side.label());
      }
    }
  }

  private Reading read(
      RouteConfig route, Side side, List<String> patterns, Map<String, Side> owners)
      throws Tail.Overtaken {
    try {
      List<Glob> globs = patterns.stream().map(pattern -> new Glob(folder, pattern)).toList();
      List<LogFile> files = new ArrayList<>();
      for (Glob glob : globs) {
        for (Path path : glob.files()) {
          LogFile.at(path).ifPresent(files::add);
        }
      }
      for (LogFile file : files) {
        Side owner = owners.computeIfAbsent(file.identity(), unclaimed -> side);
        if (owner != side) {
          return failed(
              side,
              "%s is also among the %s side's outcomes; give each side its own files."
                  .formatted(file.path(), owner.label()));
        }
      }
      List<String> torn = new Tail(store, route, side, folder, progress).read(globs, files);
      String doubt = torn.isEmpty() ? null : torn.get(0) + " ends in a half-written line.";
      if (files.isEmpty()) {
        doubt = "No file matches " + String.join(" or ", patterns) + ".";
      }
      return new Reading(
          side,
          Reading.Subject.FILES,
          store.clock().instant(),
          (long) files.size(),
          null,
          null,
          doubt);
    } catch (AccessDeniedException e) {
      return failed(side, "Turnout's user may not read " + e.getFile() + ".");
    } catch (IOException e) {
      return failed(side, "An outcome file cannot be read: " + e.getMessage() + ".");
    } catch (PatternSyntaxException e) {
      return failed(side, e.getPattern() + " is not a file pattern: " + e.getDescription() + ".");
    }
  }

  private Reading failed(Side side, String why) {
    return Reading.failed(side, Reading.Subject.FILES, store.clock().instant(), why);
  }

  /** Only changes are stored. */
  private void note(RouteConfig route, Reading reading) {
    Reading last =
        store.readings().latest(route.name(), reading.side(), reading.subject()).orElse(null);
    if (last == null || !Objects.equals(last.doubt(), reading.doubt())) {
      store.readings().add(route.name(), List.of(reading));
      if (!reading.known()) {
        LOG.warn("Route {}: {}", route.name(), reading.doubt());
      }
    }
  }
}
