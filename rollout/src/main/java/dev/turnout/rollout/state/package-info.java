/** A route's rollout state, how it is stored, and the pure rules that change it. */
@NullMarked
package dev.turnout.rollout.state;

import org.jspecify.annotations.NullMarked;
