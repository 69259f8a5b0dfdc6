package dev.turnout.shadowwriter.outcomes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.config.RouteConfig;
import dev.turnout.config.SideConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.Block;
import dev.turnout.store.blocks.BlockWriter;
import dev.turnout.store.blocks.ReportedOutcome;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;

/** Packs the lines of one file or request into blocks. Each non-blank line is kept or counted. */
public final class OutcomeBatch {
  private static final int SAMPLES = 10;
  private static final int EXCERPT_BYTES = 200;
  private static final long FULL_BYTES = 4 << 20;

  private final Store store;
  private final Side side;
  private final String source;
  private final long arrived;
  private final OutcomeParser parser;
  private final FieldHashing hashing;
  private final BlockWriter blocks = new BlockWriter();
  private final List<String> problems = new ArrayList<>();
  private final BadLineCounter suspect = new BadLineCounter(true);
  private final BadLineCounter foreign = new BadLineCounter(false);
  private final LiveRunRecorder liveRuns;
  private long accepted;

  /** Counts and samples one kind of bad line, so other log records cannot hide broken outcomes. */
  private final class BadLineCounter {
    private final boolean suspects;
    private long seen;
    private long unwritten;

    BadLineCounter(boolean suspects) {
      this.suspects = suspects;
    }

    void add(LineReader line, long number, String why) {
      if (++seen > SAMPLES) {
        unwritten++;
        return;
      }
      int length = Math.min(EXCERPT_BYTES, line.to() - line.from());
      // Nobody can tell which part of a bad line is a hashed field.
      String excerpt = hashing.isOn() ? "" : new String(line.bytes(), line.from(), length, UTF_8);
      String cause = hashing.isOn() ? why.replaceFirst("(?s)\".*\"", "something else") : why;
      blocks.badLines(side, arrived, cause, suspects, source + ":" + number, excerpt, 1);
      problems.add("line " + number + ": " + why);
    }

    void write() {
      if (unwritten > 0) {
        blocks.badLines(side, arrived, "", suspects, "", "", unwritten);
        unwritten = 0;
      }
    }
  }

  /** {@code arrived} is the time of bad lines, and of outcomes that give none. */
  public OutcomeBatch(Store store, RouteConfig route, Side side, String source, Instant arrived) {
    SideConfig config = route.sides().get(side);
    liveRuns = new LiveRunRecorder(store, route, side, source);
    this.side = side;
    this.source = source;
    this.arrived = arrived.toEpochMilli();
    this.store = store;
    ZoneId zone = config == null ? ZoneOffset.UTC : config.zone();
    parser = new OutcomeParser(zone);
    hashing = new FieldHashing(route, zone);
  }

  /** {@code place} must be the same whenever this line is read, and differ for every other. */
  public void add(LineReader line, long number, long place) {
    try {
      accept(line, place);
    } catch (BadLineException bad) {
      (bad.suspect() ? suspect : foreign).add(line, number, bad.why());
    }
  }

  /** Adds a line that may be half written, but only if it is already a complete outcome. */
  public boolean addIfWhole(LineReader line, long place) {
    try {
      accept(line, place);
      return true;
    } catch (BadLineException bad) {
      return false;
    }
  }

  private void accept(LineReader line, long place) throws BadLineException {
    if (line.tooLong()) {
      throw new BadLineException("it is longer than " + (LineReader.MAX_BYTES >> 20) + " MiB");
    }
    if (!line.blank()) {
      ReportedOutcome outcome = parser.parse(line.bytes(), line.from(), line.to(), arrived, place);
      blocks.outcome(side, hashing.outcome(outcome));
      liveRuns.note(parser.liveQueue(), Math.min(outcome.time(), arrived));
      accepted++;
    }
  }

  public boolean full() {
    return blocks.sizeBytes() >= FULL_BYTES;
  }

  /** Returns the blocks. Live runs are stored first, so no outcome is judged without them. */
  public List<Block> drain() {
    liveRuns.store();
    hashing.noteMatches(store);
    suspect.write();
    foreign.write();
    return blocks.drain();
  }

  IngestResult total() {
    return new IngestResult(accepted, suspect.seen + foreign.seen, List.copyOf(problems));
  }
}
