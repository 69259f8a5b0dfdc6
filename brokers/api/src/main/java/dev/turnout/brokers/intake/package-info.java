/** The worker library's interface to a broker: claiming and settling single messages. */
@NullMarked
package dev.turnout.brokers.intake;

import org.jspecify.annotations.NullMarked;
