/** Reports the outcomes of the application's own message listeners. */
@NullMarked
package dev.turnout.spring.listeners;

import org.jspecify.annotations.NullMarked;
