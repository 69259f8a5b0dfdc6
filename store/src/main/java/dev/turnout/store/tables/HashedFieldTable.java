package dev.turnout.store.tables;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Notes which entries of a route's {@code hash.fields} have matched a field of an outcome. */
public record HashedFieldTable(NoteTable notes) {
  private static final String NAME = "hashed fields";

  /** Call for outcomes that had fields, even if none matched. */
  public void add(String route, Set<String> matched) {
    if (notes.get(route, NAME).filter(note -> parse(note).containsAll(matched)).isEmpty()) {
      notes.edit(
          route,
          NAME,
          note -> {
            Set<String> all = parse(note.orElse(""));
            all.addAll(matched);
            return new NoteTable.Edit(String.join("\n", all), List.of());
          });
    }
  }

  /** A sentence on those of the fields that have not matched, once any outcome has had fields. */
  public Optional<String> warning(String route, Set<String> fields) {
    return notes
        .get(route, NAME)
        .map(HashedFieldTable::parse)
        .map(matched -> fields.stream().filter(field -> !matched.contains(field)).toList())
        .filter(unmatched -> !unmatched.isEmpty())
        .map(
            unmatched ->
                "`hash.fields` of route %s names %s, which no outcome has had; if that is misspelt, the values are stored unhashed."
                    .formatted(route, String.join(", ", unmatched)));
  }

  private static Set<String> parse(String note) {
    return new TreeSet<>(note.lines().toList());
  }
}
