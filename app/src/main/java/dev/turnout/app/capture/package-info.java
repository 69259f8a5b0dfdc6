/**
 * The router's part in capture: it lists messages, holds copies back, prunes, and answers calls.
 */
@NullMarked
package dev.turnout.app.capture;

import org.jspecify.annotations.NullMarked;
