/** Counting, reading and removing dead letters. */
@NullMarked
package dev.turnout.brokers.deadletters;

import org.jspecify.annotations.NullMarked;
