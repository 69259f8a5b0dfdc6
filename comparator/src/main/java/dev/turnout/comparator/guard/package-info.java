/** Judges a running step from the evidence as it arrives, and decides when it is proven. */
@NullMarked
package dev.turnout.comparator.guard;

import org.jspecify.annotations.NullMarked;
