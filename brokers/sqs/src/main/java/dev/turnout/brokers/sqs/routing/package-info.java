/** The router's source and sink. */
@NullMarked
package dev.turnout.brokers.sqs.routing;

import org.jspecify.annotations.NullMarked;
