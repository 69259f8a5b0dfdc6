/** The worker library's side: reserving and settling jobs. */
@NullMarked
package dev.turnout.brokers.beanstalkd.intake;

import org.jspecify.annotations.NullMarked;
