package dev.turnout.comparator.report;

import java.util.List;

/**
 * Messages that both legacy and the shadow were given, by how each side finished them. At share 100
 * the candidate stands in legacy's place.
 *
 * @param errorTypes of those that failed on both, the commonest first
 * @param unfinished those that a side has not finished
 */
public record Pairs(
    long bothSucceeded,
    long bothFailed,
    List<ErrorTypes> errorTypes,
    NamedMessages failedOnlyOnShadow,
    NamedMessages failedOnlyOnLegacy,
    long unfinished) {

  /** How many messages failed with this error type on legacy, and with that one on the shadow. */
  public record ErrorTypes(String legacy, String shadow, long count) {}

  public long finished() {
    return bothSucceeded + bothFailed + failedOnlyOnShadow.count() + failedOnlyOnLegacy.count();
  }
}
