/** Reads all the evidence of one period, and adds it up into a route's report. */
@NullMarked
package dev.turnout.comparator.tally;

import org.jspecify.annotations.NullMarked;
