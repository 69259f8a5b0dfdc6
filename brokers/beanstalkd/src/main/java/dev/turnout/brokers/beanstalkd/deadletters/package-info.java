/** Counting, reading and removing buried jobs and the jobs of dead-letter tubes. */
@NullMarked
package dev.turnout.brokers.beanstalkd.deadletters;

import org.jspecify.annotations.NullMarked;
