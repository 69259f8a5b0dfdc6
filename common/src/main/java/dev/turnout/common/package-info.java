/** Threads, timers and other plumbing that several modules need. */
@NullMarked
package dev.turnout.common;

import org.jspecify.annotations.NullMarked;
