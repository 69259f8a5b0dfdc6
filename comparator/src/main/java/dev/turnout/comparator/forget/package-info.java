/** Erases one key's data from the store, in a way that leaves verdicts as they were. */
@NullMarked
package dev.turnout.comparator.forget;

import org.jspecify.annotations.NullMarked;
