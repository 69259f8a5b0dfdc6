package dev.turnout.comparator.join;

import dev.turnout.store.BlockReader;
import dev.turnout.store.Entry;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Maps each block's numbers for names to one {@link Names}, so that entries can be mixed. */
public final class Renamer {
  private final Names names;
  private int highest = Names.OTHER;

  public Renamer(Map<String, String> jobTypes) {
    names = new Names(jobTypes);
  }

  public Names names() {
    return names;
  }

  /** Renumbers each entry and stamps its arrival. That changes the block, so call it only once. */
  public void forEach(BlockReader block, long arrivedAt, Consumer<Entry> action) {
    List<String> own = block.names();
    int[] types = own.stream().mapToInt(names::jobType).toArray();
    int[] labels = own.stream().mapToInt(names::label).toArray();
    highest =
        IntStream.concat(IntStream.of(types), IntStream.of(labels)).reduce(highest, Math::max);
    block.forEach(
        entry -> {
          entry.rename(types[entry.jobType()], labels[entry.label()]);
          entry.renameVersion(labels[entry.version()]);
          entry.stamp(arrivedAt);
          action.accept(entry);
        });
  }

  public void write(DataOutput out) throws IOException {
    out.writeInt(highest);
    for (int number = Names.OTHER + 1; number <= highest; number++) {
      out.writeUTF(names.of(number));
    }
  }

  /** Call before any name is used, so that each gets its old number. */
  public void read(DataInput in) throws IOException {
    highest = in.readInt();
    for (int number = Names.OTHER + 1; number <= highest; number++) {
      names.label(in.readUTF());
    }
  }
}
