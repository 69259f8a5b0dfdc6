/** The dlq commands, which list, show, replay and delete dead letters. */
@NullMarked
package dev.turnout.app.cli.deadletters;

import org.jspecify.annotations.NullMarked;
