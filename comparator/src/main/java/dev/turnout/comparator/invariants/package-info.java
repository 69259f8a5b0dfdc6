/** Runs the queries of {@code abort.invariants}, and decides whose fault each violation is. */
@NullMarked
package dev.turnout.comparator.invariants;

import org.jspecify.annotations.NullMarked;
