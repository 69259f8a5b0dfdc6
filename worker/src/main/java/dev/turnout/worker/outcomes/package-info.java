/** Takes outcome lines to files or to the router. Not part of the library's API. */
@NullMarked
package dev.turnout.worker.outcomes;

import org.jspecify.annotations.NullMarked;
