/** Statistical tests of a live split, in which each key has rows on one side only. */
@NullMarked
package dev.turnout.rows.split;

import org.jspecify.annotations.NullMarked;
