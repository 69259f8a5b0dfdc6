/** A route's state in plain words, for {@code status}, the dashboard and reports alike. */
@NullMarked
package dev.turnout.comparator.situation;

import org.jspecify.annotations.NullMarked;
