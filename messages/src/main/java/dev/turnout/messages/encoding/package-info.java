/** Reads values from JSON and PHP serialize() bytes in place, after undoing gzip and base64. */
@NullMarked
package dev.turnout.messages.encoding;

import org.jspecify.annotations.NullMarked;
