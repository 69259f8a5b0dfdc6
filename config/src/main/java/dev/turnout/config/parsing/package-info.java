/**
 * Parsing the YAML file into the configuration records, with errors that name the line and the fix.
 */
@NullMarked
package dev.turnout.config.parsing;

import org.jspecify.annotations.NullMarked;
