/** The queries of each table in the store, and the records that they read and write. */
@NullMarked
package dev.turnout.store.tables;

import org.jspecify.annotations.NullMarked;
