/** Makes the application's data source and transactions part of the job's transaction. */
@NullMarked
package dev.turnout.spring.jdbc;

import org.jspecify.annotations.NullMarked;
