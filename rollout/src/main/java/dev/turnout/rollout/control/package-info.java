/** The control loop's tasks, which set each route's share, act on verdicts and reclaim. */
@NullMarked
package dev.turnout.rollout.control;

import org.jspecify.annotations.NullMarked;
