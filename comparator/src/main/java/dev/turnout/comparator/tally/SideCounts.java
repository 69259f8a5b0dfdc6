package dev.turnout.comparator.tally;

import dev.turnout.comparator.report.SideReport;
import dev.turnout.store.blocks.BlockEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One side's counts for the report that come from single entries, and so need no join. */
final class SideCounts {
  private static final int SAMPLES = 10;

  final Map<String, Long> skipped = new TreeMap<>();
  final Map<Integer, Long> deadLetters = new HashMap<>();
  final List<SideReport.BadLine> suspectSamples = new ArrayList<>();
  final List<SideReport.BadLine> otherSamples = new ArrayList<>();
  long badLines;

  long untracked;
  long sampledOut;

  void badLines(BlockEntry lines, String why, boolean showValues) {
    badLines += lines.count();

    List<SideReport.BadLine> samples = lines.suspect() ? suspectSamples : otherSamples;
    String place = lines.text(BlockEntry.Text.ID);
    if (place != null && samples.size() < SAMPLES) {
      samples.add(
          new SideReport.BadLine(place, why, showValues ? lines.text(BlockEntry.Text.KEY) : null));
    }
  }

  List<SideReport.BadLine> badLineSamples() {
    return Stream.concat(suspectSamples.stream(), otherSamples.stream()).limit(SAMPLES).toList();
  }
}
