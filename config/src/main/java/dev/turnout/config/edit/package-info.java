/** Changing a share or mirror in the file while keeping the rest of its text. */
@NullMarked
package dev.turnout.config.edit;

import org.jspecify.annotations.NullMarked;
