/** Watches queues for trouble, and sends alerts to the webhook. */
@NullMarked
package dev.turnout.rollout.alerts;

import org.jspecify.annotations.NullMarked;
