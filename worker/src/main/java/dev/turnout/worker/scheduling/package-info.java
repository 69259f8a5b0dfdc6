/** Decides which claimed job runs next, and in which order. Not part of the library's API. */
@NullMarked
package dev.turnout.worker.scheduling;

import org.jspecify.annotations.NullMarked;
