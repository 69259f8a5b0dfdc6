/** Binds a job's JSON payload to its handler's type. Not part of the library's API. */
@NullMarked
package dev.turnout.worker.payload;

import org.jspecify.annotations.NullMarked;
