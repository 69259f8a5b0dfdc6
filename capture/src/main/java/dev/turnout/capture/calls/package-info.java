/** Recorded HTTP calls, and the answers that a shadow gets from them. */
@NullMarked
package dev.turnout.capture.calls;

import org.jspecify.annotations.NullMarked;
