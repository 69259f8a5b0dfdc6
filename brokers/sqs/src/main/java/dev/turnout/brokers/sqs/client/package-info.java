/** The AWS SDK's clients, queue names and attributes, errors and the message type. */
@NullMarked
package dev.turnout.brokers.sqs.client;

import org.jspecify.annotations.NullMarked;
