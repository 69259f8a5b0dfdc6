package dev.turnout.comparator.join;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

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
}
