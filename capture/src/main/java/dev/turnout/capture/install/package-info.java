/** Puts capture's tables, triggers and routines into a database, checks them and removes them. */
@NullMarked
package dev.turnout.capture.install;

import org.jspecify.annotations.NullMarked;
