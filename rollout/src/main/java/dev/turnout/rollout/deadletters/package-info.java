/** Lists, replays and deletes a route's dead letters and parked messages. */
@NullMarked
package dev.turnout.rollout.deadletters;

import org.jspecify.annotations.NullMarked;
