package dev.turnout.shadowwriter.files;

import dev.turnout.config.SideConfig;
import dev.turnout.store.blocks.ReportedOutcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A summary of the last lines of a side's outcome files, made without storing anything.
 *
 * @param files all that the globs match
 * @param unjoinable outcomes without a {@code message_id}
 * @param firstBad the file, and what is wrong with the line
 */
public record OutcomeSample(
    List<Path> files, int outcomes, int unjoinable, int bad, @Nullable String firstBad) {
  private static final int TAIL_BYTES = 256 << 10;
  private static final int MOST_FILES_READ = 5;

  /** Opens every file, and reads the last lines of the newest. */
  public static OutcomeSample of(Path folder, SideConfig side) throws IOException {
    Map<Path, LogFile> files = new TreeMap<>();
    for (String glob : side.outcomes()) {
      new OutcomeGlob(folder, glob).files(() -> {}).forEach(file -> files.put(file.path(), file));
    }
    for (Path file : files.keySet()) {
      Files.newByteChannel(file).close();
    }
    List<LogFile> newest =
        files.values().stream()
            .sorted(Comparator.comparingLong(file -> -file.modified()))
            .limit(MOST_FILES_READ)
            .toList();
    List<ReportedOutcome> outcomes = new ArrayList<>();
    List<String> bad = new ArrayList<>();
    for (LogFile file : newest) {
      FileTail tail = FileTail.read(file, TAIL_BYTES, side.zone());
      outcomes.addAll(tail.outcomes());
      tail.problems().forEach(why -> bad.add(file.path() + ": " + why));
    }
    int unjoinable = (int) outcomes.stream().filter(one -> one.messageId() == null).count();
    String firstBad = bad.isEmpty() ? null : bad.get(0);
    return new OutcomeSample(
        List.copyOf(files.keySet()), outcomes.size(), unjoinable, bad.size(), firstBad);
  }
}
