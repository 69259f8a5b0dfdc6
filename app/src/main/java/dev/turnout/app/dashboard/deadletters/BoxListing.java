package dev.turnout.app.dashboard.deadletters;

import dev.turnout.comparator.report.ReportText;
import dev.turnout.rollout.deadletters.Letterbox;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of one letterbox.
 *
 * @param size about how many it holds, filtered or not
 * @param skipped how many matches are on earlier pages
 * @param more whether there is a next page
 * @param problem why some or all were not read
 * @param cost of reading them, if that is why none were read
 */
public record BoxListing(
    Letterbox box,
    long size,
    long skipped,
    List<ShownLetter> letters,
    boolean more,
    @Nullable String problem,
    @Nullable String cost) {

  static BoxListing unread(Letterbox box, long size, String cost) {
    return new BoxListing(box, size, 0, List.of(), false, null, cost);
  }

  public static String title(Letterbox box) {
    return (box.parked() ? "Parked for " : "Failed on ") + box.side().label();
  }

  public boolean isEmpty() {
    return letters.isEmpty() && problem == null && cost == null && skipped == 0;
  }

  /** How many match, as far as this page can tell. */
  public String count(boolean filtered) {
    long known = skipped + letters.size();
    if (isEmpty()) {
      return filtered && size > 0 ? "no match" : "none";
    }
    if (!more && problem == null && !letters.isEmpty()) {
      return ReportText.number(known);
    }
    if (size == 0) {
      return ReportText.UNKNOWN;
    }
    return filtered && more
        ? "over " + ReportText.number(known)
        : "up to " + ReportText.number(Math.max(size, letters.size()));
  }

  public String range() {
    return ReportText.number(skipped + 1) + " to " + ReportText.number(skipped + letters.size());
  }
}
