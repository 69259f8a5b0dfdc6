/** Records what each attempt changes in the user's database, so that a shadow can repeat it. */
@NullMarked
package dev.turnout.capture;

import org.jspecify.annotations.NullMarked;
