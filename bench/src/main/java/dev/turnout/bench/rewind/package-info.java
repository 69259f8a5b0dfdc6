/** Capture on a stateful job: whether ports are judged rightly, and what it costs. */
@NullMarked
package dev.turnout.bench.rewind;

import org.jspecify.annotations.NullMarked;
