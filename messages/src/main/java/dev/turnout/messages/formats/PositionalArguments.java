package dev.turnout.messages.formats;

import dev.turnout.messages.encoding.EncodedValue;
import java.util.List;

/** Lets a key's path reach into the positional arguments of a Celery or Sidekiq job. */
final class PositionalArguments {
  /** How many arguments are searched. Each costs a pass over the list, so the number is small. */
  private static final int SEARCHED = 8;

  private PositionalArguments() {}

  /** Makes the list reachable as {@code args}, and the members of its maps by their own names. */
  static void addTo(List<EncodedValue> roots, EncodedValue args) {
    roots.add(EncodedValue.named("args", args));
    roots.add(step -> member(args, step));
  }

  private static EncodedValue member(EncodedValue args, String name) {
    for (int i = 0, size = Math.min(args.size(), SEARCHED); i < size; i++) {
      EncodedValue argument = args.get(Integer.toString(i));
      EncodedValue member =
          argument.kind() == EncodedValue.Kind.MAP ? argument.get(name) : EncodedValue.MISSING;
      if (member.kind() != EncodedValue.Kind.MISSING) {
        return member;
      }
    }
    return EncodedValue.MISSING;
  }
}
