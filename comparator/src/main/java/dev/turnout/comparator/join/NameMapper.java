package dev.turnout.comparator.join;

import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockReader;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Maps each block's numbers for names to one {@link NameTable}, so that entries can be mixed. */
public final class NameMapper {
  private final NameTable names;
  private int highest = NameTable.OTHER;

  public NameMapper(Map<String, String> jobTypes) {
    names = new NameTable(jobTypes);
  }

  public NameTable names() {
    return names;
  }

  /** Renumbers each entry and stamps its arrival. That changes the block, so call it only once. */
  public void forEach(BlockReader block, long arrivedAt, Consumer<BlockEntry> action) {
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
    for (int number = NameTable.OTHER + 1; number <= highest; number++) {
      out.writeUTF(names.of(number));
    }
  }

  /** Call before any name is used, so that each gets its old number. */
  public void read(DataInput in) throws IOException {
    highest = in.readInt();
    for (int number = NameTable.OTHER + 1; number <= highest; number++) {
      names.label(in.readUTF());
    }
  }
}
