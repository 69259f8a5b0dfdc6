package dev.turnout.shadowwriter.files;

import dev.turnout.shadowwriter.outcomes.BadLineException;
import dev.turnout.shadowwriter.outcomes.LineReader;
import dev.turnout.shadowwriter.outcomes.OutcomeParser;
import dev.turnout.store.blocks.ReportedOutcome;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

/**
 * What the last lines of an outcome file hold. Reading them stores nothing.
 *
 * @param problems what is wrong with each whole line that may have been meant as an outcome
 * @param lastLiveRun the time of the last outcome that names a live queue, or zero
 */
record FileTail(List<ReportedOutcome> outcomes, List<String> problems, long lastLiveRun) {
  static FileTail read(LogFile file, int bytes, ZoneId zone) throws IOException {
    OutcomeParser parser = new OutcomeParser(zone);
    List<ReportedOutcome> outcomes = new ArrayList<>();
    List<String> problems = new ArrayList<>();
    long lastLiveRun = 0;
    try (FileChannel channel = FileChannel.open(file.path())) {
      long size = channel.size();
      long start = Math.max(0, size - bytes);
      LineReader line = new LineReader(Channels.newInputStream(channel.position(start)), start);
      while (line.next() && line.offset() < size) {
        if (line.blank() || line.tooLong()) {
          continue;
        }
        try {
          ReportedOutcome outcome =
              parser.parse(line.bytes(), line.from(), line.to(), file.modified(), line.offset());
          outcomes.add(outcome);
          if (parser.liveQueue() != null) {
            lastLiveRun = Math.max(lastLiveRun, Math.min(outcome.time(), file.modified()));
          }
        } catch (BadLineException e) {
          // The first line may be cut off, and the last one half written.
          if (e.suspect() && line.ended() && (start == 0 || line.offset() > start)) {
            problems.add(e.why());
          }
        }
      }
    }
    return new FileTail(outcomes, problems, lastLiveRun);
  }
}
