package dev.turnout.comparator.join;

import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockReader;
import dev.turnout.store.tables.EvidenceTable;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Predicate;

/** Numbers the job types, labels and versions of a whole period. Each block has its own numbers. */
public final class NameTable {
  public static final int NONE = 0;
  public static final int OTHER = 1;
  public static final String OTHER_NAME = "(other)";
  public static final int LISTED_JOB_TYPES = 1000;
  private static final int MAX = 20_000;

  private final List<String> names = new ArrayList<>(List.of("(none)", OTHER_NAME));
  private final BitSet listed = new BitSet();
  private int listedCount;
  private final Map<String, Integer> numbers = new HashMap<>(Map.of("", NONE));
  private final Map<String, String> messageNames = new HashMap<>();

  /** {@code jobTypes} gives the new consumer's name for a job type, by the message's name. */
  public NameTable(Map<String, String> jobTypes) {
    jobTypes.forEach((inMessage, inConsumer) -> messageNames.put(inConsumer, inMessage));
  }

  /**
   * Gives each entry with this table's numbers, and stamped with its arrival. That changes the
   * block, so call it only once.
   */
  public void forEach(BlockReader block, Consumer<BlockEntry> action) {
    List<String> own = block.names();
    int[] types = own.stream().mapToInt(this::jobType).toArray();
    int[] labels = own.stream().mapToInt(this::label).toArray();
    block.forEach(
        entry -> {
          entry.rename(types[entry.jobType()], labels[entry.label()]);
          entry.renameVersion(labels[entry.version()]);
          entry.stamp(block.writtenAt());
          action.accept(entry);
        });
  }

  /** Does the same for all the selected blocks. {@code progress} gets the fraction that is done. */
  public void forEach(
      EvidenceTable table,
      EvidenceTable.Selection selection,
      Consumer<BlockEntry> action,
      DoubleConsumer progress) {
    long total = selection.bytes();
    long done = 0;
    for (EvidenceTable.Page page : selection.pages()) {
      table.read(page).forEach(block -> forEach(block, action));
      done += page.bytes();
      progress.accept((double) done / total);
    }
  }

  /** Empty when the outcome names no version. */
  public String versionOf(BlockEntry outcome) {
    return outcome.version() == NONE ? "" : of(outcome.version());
  }

  public int label(String name) {
    Integer known = numbers.get(name);
    if (known != null || names.size() == MAX) {
      return known == null ? OTHER : known;
    }
    numbers.put(name, names.size());
    names.add(name);
    return names.size() - 1;
  }

  public int jobType(String name) {
    return label(messageNames.getOrDefault(name, name));
  }

  /** The job type that reports list this one under. Past a cap it is "(other)", on every side. */
  public int listed(int jobType) {
    if (!listed.get(jobType) && listedCount < LISTED_JOB_TYPES) {
      listed.set(jobType);
      listedCount++;
    }
    return listed.get(jobType) ? jobType : OTHER;
  }

  public String of(int number) {
    return names.get(number);
  }

  public void write(DataOutput out) throws IOException {
    out.writeInt(names.size() - 1);
    for (String name : names.subList(OTHER + 1, names.size())) {
      out.writeUTF(name);
    }
  }

  /** Copies what {@link #write} wrote. An erased name gets a new one, and keeps its number. */
  public static void copy(DataInput in, DataOutput out, Predicate<String> erased)
      throws IOException {
    int highest = in.readInt();
    out.writeInt(highest);
    for (int number = OTHER + 1; number <= highest; number++) {
      String name = in.readUTF();
      out.writeUTF(erased.test(name) ? "(forgotten) " + number : name);
    }
  }

  /** Call before any name is used, so that each gets its old number. */
  public void read(DataInput in) throws IOException {
    int highest = in.readInt();
    for (int number = OTHER + 1; number <= highest; number++) {
      label(in.readUTF());
    }
  }
}
