/** The worker library's consumer: group membership, claims on records, and commits. */
@NullMarked
package dev.turnout.brokers.kafka.intake;

import org.jspecify.annotations.NullMarked;
