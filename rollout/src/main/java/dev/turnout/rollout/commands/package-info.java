/** The work behind the status, rollback, resume and finish commands. */
@NullMarked
package dev.turnout.rollout.commands;

import org.jspecify.annotations.NullMarked;
