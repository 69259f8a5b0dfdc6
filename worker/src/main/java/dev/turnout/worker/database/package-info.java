/** A job's transaction, and the table of processed messages. Not part of the library's API. */
@NullMarked
package dev.turnout.worker.database;

import org.jspecify.annotations.NullMarked;
