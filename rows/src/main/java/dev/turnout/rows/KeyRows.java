package dev.turnout.rows;

import java.util.List;
import java.util.Map;

/** Each side's rows for one route key, by column, with no value cut short. */
public record KeyRows(List<Map<String, ShownValue>> legacy, List<Map<String, ShownValue>> shadow) {}
