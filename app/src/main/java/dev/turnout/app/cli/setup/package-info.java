/** The commands that set a route up, try it and run it. */
@NullMarked
package dev.turnout.app.cli.setup;

import org.jspecify.annotations.NullMarked;
