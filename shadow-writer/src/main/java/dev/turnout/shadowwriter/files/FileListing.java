package dev.turnout.shadowwriter.files;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The files on this machine that match a side's {@code outcomes} patterns.
 *
 * @param globs the patterns that could be searched
 * @param failures why the others could not
 */
record FileListing(List<OutcomeGlob> globs, List<LogFile> files, List<IOException> failures) {
  private record Found(OutcomeGlob glob, List<LogFile> files) {}

  static FileListing of(Path folder, List<String> patterns, FileWatchdog watchdog) {
    FileListing all = new FileListing(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (String pattern : patterns) {
      try {
        Found found =
            watchdog.call(
                folder.resolve(pattern).toString(),
                progress -> {
                  OutcomeGlob glob = new OutcomeGlob(folder, pattern);
                  return new Found(glob, glob.files(progress));
                });
        all.globs.add(found.glob());
        all.files.addAll(found.files());
      } catch (IOException e) {
        all.failures.add(e);
      }
    }
    return all;
  }

  boolean covers(Path file) {
    return globs.stream().anyMatch(glob -> glob.matches(file));
  }
}
