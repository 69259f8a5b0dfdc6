/** Connections, publishing with confirms, subscriptions, errors and the message type. */
@NullMarked
package dev.turnout.brokers.rabbitmq.client;

import org.jspecify.annotations.NullMarked;
