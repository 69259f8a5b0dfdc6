package dev.turnout.shadowwriter.files;

import dev.turnout.config.SideConfig;
import dev.turnout.shadowwriter.outcomes.BadLineException;
import dev.turnout.shadowwriter.outcomes.LineReader;
import dev.turnout.shadowwriter.outcomes.OutcomeParser;
import dev.turnout.store.blocks.ReportedOutcome;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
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
    Set<Path> files = new TreeSet<>();
    for (String glob : side.outcomes()) {
      new OutcomeGlob(folder, glob).files(() -> {}).forEach(file -> files.add(file.path()));
    }
    for (Path file : files) {
      Files.newByteChannel(file).close();
    }
    Reader reader = new Reader(new OutcomeParser(side.zone()));
    for (Path file :
        files.stream()
            .sorted(Comparator.comparingLong(file -> -file.toFile().lastModified()))
            .limit(MOST_FILES_READ)
            .toList()) {
      reader.read(file);
    }
    return new OutcomeSample(
        List.copyOf(files), reader.outcomes, reader.unjoinable, reader.bad, reader.firstBad);
  }

  private static final class Reader {
    private final OutcomeParser parser;
    private int outcomes;
    private int unjoinable;
    private int bad;
    private @Nullable String firstBad;

    Reader(OutcomeParser parser) {
      this.parser = parser;
    }

    void read(Path file) throws IOException {
      try (SeekableByteChannel channel = Files.newByteChannel(file)) {
        long size = channel.size();
        long start = Math.max(0, size - TAIL_BYTES);
        LineReader lines = new LineReader(Channels.newInputStream(channel.position(start)), start);
        if (start > 0) {
          lines.next();
        }
        while (lines.next() && lines.offset() < size) {
          if (!lines.blank() && !lines.tooLong()) {
            take(file, lines);
          }
        }
      }
    }

    private void take(Path file, LineReader line) {
      try {
        ReportedOutcome outcome =
            parser.parse(line.bytes(), line.from(), line.to(), 0, line.offset());
        outcomes++;
        unjoinable += outcome.messageId() == null ? 1 : 0;
      } catch (BadLineException e) {
        // The last line may be half written.
        if (e.suspect() && line.ended() && bad++ == 0) {
          firstBad = file + ": " + e.why();
        }
      }
    }
  }
}
