/** Receives, sends and deletes messages in batch calls, for the router and the worker alike. */
@NullMarked
package dev.turnout.brokers.sqs.client;

import org.jspecify.annotations.NullMarked;
