package dev.turnout.rows.values;

/** Says which unequal values are no difference. */
public interface ExcusedValues {
  ExcusedValues NONE = (name, legacy, shadow) -> false;

  /** {@code name} is the column's or the field's own, without its table or path. */
  boolean excuses(String name, Value legacy, Value shadow);
}
