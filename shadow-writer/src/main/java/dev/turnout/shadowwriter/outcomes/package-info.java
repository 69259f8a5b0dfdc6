/** Parses the outcome lines that consumers write, and packs them for the store. */
@NullMarked
package dev.turnout.shadowwriter.outcomes;

import org.jspecify.annotations.NullMarked;
