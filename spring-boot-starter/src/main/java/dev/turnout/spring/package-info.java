/**
 * Runs the worker library in a Spring Boot application. Start at {@link
 * dev.turnout.spring.TurnoutHandler}.
 */
@NullMarked
package dev.turnout.spring;

import org.jspecify.annotations.NullMarked;
