/**
 * Receives, sends and deletes messages in batch calls, and keeps received ones hidden meanwhile.
 */
@NullMarked
package dev.turnout.brokers.sqs.routing;

import org.jspecify.annotations.NullMarked;
