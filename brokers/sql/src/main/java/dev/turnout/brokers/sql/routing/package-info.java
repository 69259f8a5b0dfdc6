/** Moving rows between queues, inserting copies, and reclaiming rows. */
@NullMarked
package dev.turnout.brokers.sql.routing;

import org.jspecify.annotations.NullMarked;
