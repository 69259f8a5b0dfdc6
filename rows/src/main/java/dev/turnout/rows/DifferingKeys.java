package dev.turnout.rows;

import dev.turnout.rows.selection.ColumnLayout;
import dev.turnout.rows.values.KeyFolding;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The hashed route keys of the first 2,000,000 rows that differ or have no partner. */
public final class DifferingKeys {
  public static final DifferingKeys NONE = new DifferingKeys(new long[0]);

  private static final int MAX_ROWS = 2_000_000;

  private final long[] sortedHashes;

  private DifferingKeys(long[] sortedHashes) {
    this.sortedHashes = sortedHashes;
  }

  public static final class Builder {
    private final LongStream.Builder hashes = LongStream.builder();
    private int rows;

    public void add(String foldedKey) {
      if (rows < MAX_ROWS) {
        hashes.add(hash(foldedKey));
        rows++;
      }
    }

    public DifferingKeys build() {
      long[] sorted = hashes.build().toArray();
      Arrays.sort(sorted);
      return new DifferingKeys(sorted);
    }
  }

  int rowsOf(String messageKey) {
    if (sortedHashes.length == 0) {
      return 0;
    }
    // All hashes are odd, so searching for the even neighbours finds both ends of a run.
    long hash = hash(KeyFolding.folded(messageKey));
    return Arrays.binarySearch(sortedHashes, hash - 1)
        - Arrays.binarySearch(sortedHashes, hash + 1);
  }

  private static long hash(String foldedKey) {
    return (ColumnLayout.HASHER.hashCharsToLong(foldedKey) >> 1) | 1;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DifferingKeys that && Arrays.equals(sortedHashes, that.sortedHashes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(sortedHashes);
  }

  @Override
  public String toString() {
    return "the keys of " + sortedHashes.length + " rows";
  }
}
