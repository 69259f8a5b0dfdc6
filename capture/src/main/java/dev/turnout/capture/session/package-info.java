/** What a consumer does on its own connection: marks an attempt, or rewinds to one. */
@NullMarked
package dev.turnout.capture.session;

import org.jspecify.annotations.NullMarked;
