package dev.turnout.messages;

import java.util.List;

/** Lets a key's path reach into the positional arguments of a Celery or Sidekiq job. */
final class Arguments {
  /** How many arguments are searched. Each costs a pass over the list, so the number is small. */
  private static final int SEARCHED = 8;

  private Arguments() {}

  /** Makes the list reachable as {@code args}, and the members of its maps by their own names. */
  static void addTo(List<Value> roots, Value args) {
    roots.add(Value.named("args", args));
    roots.add(step -> member(args, step));
  }

  private static Value member(Value args, String name) {
    for (int i = 0, size = Math.min(args.size(), SEARCHED); i < size; i++) {
      Value argument = args.get(Integer.toString(i));
      Value member = argument.kind() == Value.Kind.MAP ? argument.get(name) : Value.MISSING;
      if (member.kind() != Value.Kind.MISSING) {
        return member;
      }
    }
    return Value.MISSING;
  }
}
