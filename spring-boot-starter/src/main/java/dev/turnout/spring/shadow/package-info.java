/** Keeps the rest of a shadow's application from acting. */
@NullMarked
package dev.turnout.spring.shadow;

import org.jspecify.annotations.NullMarked;
