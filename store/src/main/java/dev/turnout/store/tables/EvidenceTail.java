package dev.turnout.store.tables;

import java.util.List;

/**
 * A route's newest blocks, for a reader whose work must not grow with the store.
 *
 * @param pages oldest first
 * @param cut whether the bounds left older blocks out
 */
public record EvidenceTail(List<EvidenceTable.Page> pages, boolean cut) {
  /** Takes only blocks with an id above {@code after}, and may exceed the bytes by one page. */
  public static EvidenceTail of(
      EvidenceTable evidence, String route, long after, int mostBlocks, long mostBytes) {
    long start =
        evidence
            .connections()
            .first(
                "SELECT id FROM blocks WHERE route = ? AND id > ? ORDER BY id DESC LIMIT 1 OFFSET "
                    + mostBlocks,
                row -> row.getLong(1),
                route,
                after)
            .orElse(after);
    List<EvidenceTable.Page> pages = evidence.after(route, start).pages();
    int first = pages.size();
    long bytes = 0;
    while (first > 0 && bytes < mostBytes) {
      bytes += pages.get(--first).bytes();
    }
    return new EvidenceTail(pages.subList(first, pages.size()), start > after || first > 0);
  }
}
