/** Reads and checks a worker's settings. Not part of the library's API. */
@NullMarked
package dev.turnout.worker.settings;

import org.jspecify.annotations.NullMarked;
