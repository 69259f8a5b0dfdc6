/** Leaves out the differing rows that a key's earlier messages may explain. */
@NullMarked
package dev.turnout.rows.history;

import org.jspecify.annotations.NullMarked;
