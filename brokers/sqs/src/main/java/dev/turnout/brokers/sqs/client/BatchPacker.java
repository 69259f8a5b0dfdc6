package dev.turnout.brokers.sqs.client;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;

/** Packs entries into as few batch calls as SQS's limits allow, keeping their order. */
public final class BatchPacker {
  public static final int MOST_ENTRIES = 10;
  static final int MOST_BYTES = 1024 * 1024;

  private BatchPacker() {}

  /** An entry that is too large by itself goes alone, so that its refusal affects no other. */
  public static <T> List<List<T>> pack(List<T> entries, ToIntFunction<T> size) {
    List<List<T>> calls = new ArrayList<>();
    List<T> call = new ArrayList<>();
    long bytes = 0;
    for (T entry : entries) {
      int more = size.applyAsInt(entry);
      if (calls.isEmpty() || call.size() == MOST_ENTRIES || bytes + more > MOST_BYTES) {
        call = new ArrayList<>();
        calls.add(call);
        bytes = 0;
      }
      call.add(entry);
      bytes += more;
    }
    return calls;
  }

  public static <T> List<List<T>> pack(List<T> entries) {
    return pack(entries, entry -> 0);
  }
}
