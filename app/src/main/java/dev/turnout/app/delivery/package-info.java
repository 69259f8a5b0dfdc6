/** Consumes the queue of a side that has a {@code url}, and posts each job to that endpoint. */
@NullMarked
package dev.turnout.app.delivery;

import org.jspecify.annotations.NullMarked;
