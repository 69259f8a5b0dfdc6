/** The worker library's side: reserving and settling rows. */
@NullMarked
package dev.turnout.brokers.sql.intake;

import org.jspecify.annotations.NullMarked;
