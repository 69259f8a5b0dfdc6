/** What the router and the comparator do with the journal. */
@NullMarked
package dev.turnout.capture.journal;

import org.jspecify.annotations.NullMarked;
