/** The worker library's consumer. */
@NullMarked
package dev.turnout.brokers.sqs.intake;

import org.jspecify.annotations.NullMarked;
