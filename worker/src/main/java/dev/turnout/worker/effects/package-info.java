/** Records the rows and effects of an attempt. Not part of the library's API. */
@NullMarked
package dev.turnout.worker.effects;

import org.jspecify.annotations.NullMarked;
