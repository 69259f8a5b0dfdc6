/** Dead letters in the jobs table or in a framework's failure table. */
@NullMarked
package dev.turnout.brokers.sql.deadletters;

import org.jspecify.annotations.NullMarked;
