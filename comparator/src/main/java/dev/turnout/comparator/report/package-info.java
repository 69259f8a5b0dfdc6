/** The records that make up a report. Their component names are its JSON format. */
@NullMarked
package dev.turnout.comparator.report;

import org.jspecify.annotations.NullMarked;
