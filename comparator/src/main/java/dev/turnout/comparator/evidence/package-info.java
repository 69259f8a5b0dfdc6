/** What a verdict rests on, counted in one way for the guard and for reports. */
@NullMarked
package dev.turnout.comparator.evidence;

import org.jspecify.annotations.NullMarked;
