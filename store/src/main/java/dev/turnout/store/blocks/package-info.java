/** The binary format in which ledger entries and outcomes are stored. */
@NullMarked
package dev.turnout.store.blocks;

import org.jspecify.annotations.NullMarked;
