/** The commands that show and change a route's rollout. */
@NullMarked
package dev.turnout.app.cli.rollout;

import org.jspecify.annotations.NullMarked;
