/** The evidence behind a verdict, counted in the same way for the guard and for reports. */
@NullMarked
package dev.turnout.comparator.evidence;

import org.jspecify.annotations.NullMarked;
