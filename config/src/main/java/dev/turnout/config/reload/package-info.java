/** Watching the file and deciding which edits a running process applies. */
@NullMarked
package dev.turnout.config.reload;

import org.jspecify.annotations.NullMarked;
