/** Joins each message's ledger entries with its outcomes, in bounded memory. */
@NullMarked
package dev.turnout.comparator.join;

import org.jspecify.annotations.NullMarked;
