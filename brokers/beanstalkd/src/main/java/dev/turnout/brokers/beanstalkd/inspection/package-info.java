/** Checking and measuring tubes, and keeping the latch. */
@NullMarked
package dev.turnout.brokers.beanstalkd.inspection;

import org.jspecify.annotations.NullMarked;
