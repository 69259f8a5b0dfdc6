package dev.turnout.shadowwriter.files;

import dev.turnout.brokers.QueueRef;
import dev.turnout.common.LoggedRoute;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.SideConfig;
import dev.turnout.messages.Side;
import dev.turnout.shadowwriter.outcomes.LiveRunRecorder;
import dev.turnout.store.Store;
import dev.turnout.store.tables.SideReading;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Detects a live worker that also consumes the shadow queue. Its hook writes those outcomes to a
 * folder named after that queue, beside the live side's own, and nothing else reads that folder.
 */
record ShadowFolderCheck(Store store, RouteConfig route, Path folder, FileWatchdog watchdog) {
  private static final Logger LOG = LoggerFactory.getLogger(ShadowFolderCheck.class);
  private static final int TAIL_BYTES = 64 << 10;

  /**
   * @param read the identities of the files that are some side's outcomes
   */
  void search(Set<String> read) {
    try {
      Optional<LogFile> newest =
          FileListing.of(folder, patterns(), watchdog).files().stream()
              .filter(file -> !read.contains(file.identity()))
              .max(Comparator.comparingLong(LogFile::modified));
      if (newest.isPresent()) {
        readEnd(newest.get());
      }
    } catch (IOException | PatternSyntaxException e) {
      LOG.debug(
          "Route {}: a hook's folder for the shadow's queue cannot be read",
          new LoggedRoute(route.name()),
          e);
    }
  }

  private List<String> patterns() {
    QueueRef shadow = route.topology().shadow();
    return shadow == null
        ? List.of()
        : Stream.of(Side.LEGACY, Side.CANDIDATE).flatMap(side -> beside(side, shadow)).toList();
  }

  private Stream<String> beside(Side side, QueueRef shadow) {
    SideConfig config = route.sides().get(side);
    QueueRef own = route.topology().queue(side);
    if (config == null || own == null) {
      return Stream.empty();
    }
    String ownFolder = "/" + folderOf(own) + "/";
    return config.outcomes().stream()
        .filter(pattern -> ("/" + pattern).contains(ownFolder))
        .map(pattern -> pattern.substring(0, ("/" + pattern).lastIndexOf(ownFolder)))
        .map(parent -> parent + folderOf(shadow) + "/*.jsonl");
  }

  private static String folderOf(QueueRef queue) {
    return LiveRunRecorder.nameInHooks(queue).replaceAll("[^\\w.-]", "_");
  }

  private void readEnd(LogFile file) throws IOException {
    Path path = file.path();
    long time =
        watchdog
            .call(path.toString(), progress -> FileTail.read(file, TAIL_BYTES, ZoneOffset.UTC))
            .lastLiveRun();
    if (time > 0
        && store
            .readings()
            .latest(route.name(), Side.SHADOW, SideReading.Subject.LIVE_RUN)
            .filter(known -> known.at().toEpochMilli() >= time)
            .isEmpty()) {
      LiveRunRecorder runs = new LiveRunRecorder(store, route, Side.SHADOW, path.toString());
      runs.add(Math.min(time, store.clock().millis()));
      runs.store();
    }
  }
}
