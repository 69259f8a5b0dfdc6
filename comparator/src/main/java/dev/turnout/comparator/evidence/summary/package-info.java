/** Reduces one message's history to its result on each side and its comparison with the shadow. */
@NullMarked
package dev.turnout.comparator.evidence.summary;

import org.jspecify.annotations.NullMarked;
