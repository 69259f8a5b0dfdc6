/** Reading a queue's state without consuming it, and keeping the latch beside it. */
@NullMarked
package dev.turnout.brokers.inspection;

import org.jspecify.annotations.NullMarked;
