/** Connections, SQL errors, the table's columns, and reading, locking and writing its rows. */
@NullMarked
package dev.turnout.brokers.sql.client;

import org.jspecify.annotations.NullMarked;
