/** The statistics that the checks share: rates over time, and whether an excess can be chance. */
@NullMarked
package dev.turnout.comparator.judge.stats;

import org.jspecify.annotations.NullMarked;
