/** The message format of each framework: reading a job from it, and resetting its attempts. */
@NullMarked
package dev.turnout.messages.formats;

import org.jspecify.annotations.NullMarked;
