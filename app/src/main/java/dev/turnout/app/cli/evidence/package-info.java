/** The commands that compare, export and replay evidence. */
@NullMarked
package dev.turnout.app.cli.evidence;

import org.jspecify.annotations.NullMarked;
