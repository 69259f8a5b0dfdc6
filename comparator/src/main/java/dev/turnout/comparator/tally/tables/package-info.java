/** Runs the comparison of users' tables, and tells it which side worked on each key. */
@NullMarked
package dev.turnout.comparator.tally.tables;

import org.jspecify.annotations.NullMarked;
