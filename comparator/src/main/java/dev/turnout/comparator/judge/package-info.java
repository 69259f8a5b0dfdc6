/** The checks that turn a route's evidence into a verdict, for the guard and for reports. */
@NullMarked
package dev.turnout.comparator.judge;

import org.jspecify.annotations.NullMarked;
