package dev.turnout.comparator.render;

import java.util.List;

/**
 * A chart with one line per side. Paths are SVG, in a box of 1000 by 100.
 *
 * @param note how to read it; may be empty
 * @param limit the limit's line; empty when there is none, or it lies far above the data
 * @param levels the labels of the vertical axis, from the top
 * @param description what it shows, for those who cannot see it
 */
public record Chart(
    String title,
    String note,
    List<Line> lines,
    String limit,
    List<Label> levels,
    List<Label> ticks,
    List<Mark> marks,
    String description) {
  public record Line(String side, String path) {}

  /** {@code at} is an SVG percentage along its axis. */
  public record Label(String at, String text) {}

  /** A change of the share. Its text is empty where it would run into another's. */
  public record Mark(String at, String text, String anchor, boolean rollback) {}
}
