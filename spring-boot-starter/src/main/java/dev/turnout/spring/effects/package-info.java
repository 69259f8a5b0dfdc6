/** Turns the calls of Spring's clients and templates into the job's effects. */
@NullMarked
package dev.turnout.spring.effects;

import org.jspecify.annotations.NullMarked;
